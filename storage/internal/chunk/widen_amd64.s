#include "textflag.h"

// LOOP widens eight codes of WIDTH bytes at each turn, loading four at a time with LOAD.
#define LOOP(label, LOAD, WIDTH) \
label:                       \
	LOAD    (SI), Y2;        \
	LOAD    4*WIDTH(SI), Y3; \
	VPSLLQ  X0, Y2, Y2;      \
	VPSLLQ  X0, Y3, Y3;      \
	VPADDQ  Y1, Y2, Y2;      \
	VPADDQ  Y1, Y3, Y3;      \
	VMOVDQU Y2, (DI);        \
	VMOVDQU Y3, 32(DI);      \
	ADDQ    $(8*WIDTH), SI;  \
	ADDQ    $64, DI;         \
	SUBQ    $8, CX;          \
	JNZ     label;           \
	JMP     done

// func widenAVX2(words *int64, codes *byte, n, width, shift int, base int64)
TEXT ·widenAVX2(SB), NOSPLIT, $0-48
	MOVQ         words+0(FP), DI
	MOVQ         codes+8(FP), SI
	MOVQ         n+16(FP), CX
	MOVQ         width+24(FP), AX
	VMOVQ        shift+32(FP), X0
	VPBROADCASTQ base+40(FP), Y1
	CMPQ         AX, $2
	JLT          width1
	JEQ          width2
	CMPQ         AX, $4
	JEQ          width4
	LOOP(width8, VMOVDQU, 8)
	LOOP(width4, VPMOVZXDQ, 4)
	LOOP(width2, VPMOVZXWQ, 2)
	LOOP(width1, VPMOVZXBQ, 1)

done:
	VZEROUPPER
	RET
