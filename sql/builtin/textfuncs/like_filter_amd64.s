#include "go_asm.h"
#include "textflag.h"

// func findsAVX2(f *likeFilter, text *byte, length int) bool
TEXT ·findsAVX2(SB), NOSPLIT, $0-25
	MOVQ         f+0(FP), DI
	MOVQ         text+8(FP), SI
	MOVQ         length+16(FP), CX
	MOVQ         likeFilter_middle(DI), R8
	MOVQ         likeFilter_last(DI), R9
	MOVL         likeFilter_beyondASCII(DI), R10
	VPBROADCASTB likeFilter_bytes(DI), Y0
	VPBROADCASTB likeFilter_bytes+1(DI), Y1
	VPBROADCASTB likeFilter_bytes+2(DI), Y2
	VPBROADCASTB likeFilter_fold(DI), Y3

loop:
	VPOR      (SI), Y3, Y4
	VPOR      (SI)(R8*1), Y3, Y5
	VPOR      (SI)(R9*1), Y3, Y6
	VPMOVMSKB Y4, BX
	ANDL      R10, BX
	VPCMPEQB  Y0, Y4, Y4
	VPCMPEQB  Y1, Y5, Y5
	VPCMPEQB  Y2, Y6, Y6
	VPAND     Y5, Y4, Y4
	VPAND     Y6, Y4, Y4
	VPMOVMSKB Y4, AX
	ORL       BX, AX
	JNZ       found
	ADDQ      $const_likeBlock, SI
	SUBQ      $const_likeBlock, CX
	JG        loop
	MOVB      $0, ret+24(FP)
	VZEROUPPER
	RET

found:
	BSFL  AX, AX     // the first place, which may be past the text's end
	CMPQ  AX, CX
	SETLT ret+24(FP)
	VZEROUPPER
	RET
