/* An object that holds the file FILE in the section SECTION, as nvcc's objects
   hold their fatbins.  */

	.section SECTION, "a"
	.balign 8
	.incbin FILE

	.section .note.GNU-stack, "", %progbits
