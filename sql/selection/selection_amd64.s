#include "textflag.h"

// Both functions keep dst in DI, words in SI, the rows left in CX, the rows kept in DX, the table of
// positions in R8, and the number of the first of the eight rows in hand in Y2. Y3 is all eights.
#define START \
	VPXOR        Y2, Y2, Y2; \
	MOVQ         $8, AX;     \
	VMOVQ        AX, X3;     \
	VPBROADCASTD X3, Y3;     \
	XORQ         DX, DX

// KEEP appends the rows whose bits are set in AX, and moves on to the next eight.
#define KEEP \
	VPMOVZXBD (R8)(AX*8), Y4; \
	VPADDD    Y2, Y4, Y4;     \
	VMOVDQU   Y4, (DI)(DX*4); \
	POPCNTQ   AX, AX;         \
	ADDQ      AX, DX;         \
	VPADDD    Y3, Y2, Y2;     \
	ADDQ      $64, SI;        \
	SUBQ      $8, CX

// func rangeAVX2(dst *int32, words *int64, n int, least, width uint64, table *[256][8]uint8) int
TEXT ·rangeAVX2(SB), NOSPLIT, $0-56
	MOVQ         dst+0(FP), DI
	MOVQ         words+8(FP), SI
	MOVQ         n+16(FP), CX
	VPBROADCASTQ least+24(FP), Y0
	VPBROADCASTQ width+32(FP), Y1
	MOVQ         table+40(FP), R8
	START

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
	KEEP
	JNZ       loop
	VZEROUPPER
	MOVQ      DX, ret+48(FP)
	RET

// func membersAVX2(dst *int32, words *int64, n int, base, bits uint64, set *uint64, table *[256][8]uint8) int
TEXT ·membersAVX2(SB), NOSPLIT, $0-64
	MOVQ         dst+0(FP), DI
	MOVQ         words+8(FP), SI
	MOVQ         n+16(FP), CX
	VPBROADCASTQ base+24(FP), Y0
	VPBROADCASTQ bits+32(FP), Y1
	MOVQ         set+40(FP), R9
	MOVQ         table+48(FP), R8
	VPCMPEQD     Y9, Y9, Y9
	VPSRLD       $27, Y9, Y9      // 31
	START

loop:
	VMOVDQU    (SI), Y4
	VMOVDQU    32(SI), Y5
	VPSUBQ     Y0, Y4, Y4
	VPSUBQ     Y0, Y5, Y5
	VPCMPGTQ   Y4, Y1, Y6
	VPCMPGTQ   Y5, Y1, Y7
	VSHUFPS    $0x88, Y5, Y4, Y4   // the numbers of the bits, in the order 0 1 4 5 2 3 6 7
	VSHUFPS    $0x88, Y7, Y6, Y6   // which of them the set has room for
	VPSRLD     $5, Y4, Y5
	VPXOR      Y7, Y7, Y7
	VPGATHERDD Y6, (R9)(Y5*4), Y7
	VPANDN     Y9, Y4, Y4
	VPSLLVD    Y4, Y7, Y7          // each bit becomes a sign
	VPERMQ     $0xd8, Y7, Y7
	VMOVMSKPS  Y7, AX
	KEEP
	JNZ        loop
	VZEROUPPER
	MOVQ       DX, ret+56(FP)
	RET
