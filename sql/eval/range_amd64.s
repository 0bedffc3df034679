#include "textflag.h"

// func selectRangeAVX2(dst *int32, words *int64, n int, least, width uint64, table *[256][8]uint8) int
TEXT ·selectRangeAVX2(SB), NOSPLIT, $0-56
	MOVQ         dst+0(FP), DI
	MOVQ         words+8(FP), SI
	MOVQ         n+16(FP), CX
	VPBROADCASTQ least+24(FP), Y0
	VPBROADCASTQ width+32(FP), Y1
	MOVQ         table+40(FP), R8
	VPXOR        Y2, Y2, Y2       // the number of the first row of the eight
	MOVQ         $8, AX
	VMOVQ        AX, X3
	VPBROADCASTD X3, Y3
	XORQ         DX, DX           // rows kept

loop:
	VMOVDQU   (SI), Y4
	VMOVDQU   32(SI), Y5
	VPSUBQ    Y0, Y4, Y4
	VPSUBQ    Y0, Y5, Y5
	VPCMPGTQ  Y1, Y4, Y4
	VPCMPGTQ  Y1, Y5, Y5
	VMOVMSKPD Y4, AX
	VMOVMSKPD Y5, BX
	SHLQ      $4, BX
	ORQ       BX, AX
	XORQ      $0xff, AX
	VPMOVZXBD (R8)(AX*8), Y4
	VPADDD    Y2, Y4, Y4
	VMOVDQU   Y4, (DI)(DX*4)
	POPCNTQ   AX, AX
	ADDQ      AX, DX
	VPADDD    Y3, Y2, Y2
	ADDQ      $64, SI
	SUBQ      $8, CX
	JNZ       loop
	VZEROUPPER
	MOVQ      DX, ret+48(FP)
	RET
