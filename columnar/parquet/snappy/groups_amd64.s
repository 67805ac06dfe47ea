//go:build !purego

#include "textflag.h"

// By an element's kind: the size of a copy, and which of the four bytes after its first are offset.
DATA copySizes<>+0(SB)/4, $0x05030200
GLOBL copySizes<>(SB), RODATA|NOPTR, $4

DATA offsetMasks<>+0(SB)/4, $0
DATA offsetMasks<>+4(SB)/4, $0xFF
DATA offsetMasks<>+8(SB)/4, $0xFFFF
DATA offsetMasks<>+12(SB)/4, $0xFFFFFFFF
GLOBL offsetMasks<>(SB), RODATA|NOPTR, $16

#define OUT     DI
#define BLOCK   SI
#define WRITTEN R8
#define READ    R9
#define REPEATS R12

// Constants: Bn has n in each byte and Dn in each 32-bit lane.
#define IOTA    Z16
#define SIZES   Z17
#define B2      Z18
#define B3      Z19
#define B62     Z20
#define B63     Z21
#define SPREAD  Z22
#define D1      Z23
#define D3      Z24
#define D4      Z25
#define D7      Z26
#define D63     Z27
#define MASKS   Z28
#define D16     Z30
#define ZERO    Z31

// The stack holds, for each element of a group, the address of its bytes, their place
// after the group's first, and its row of repeats.
#define SOURCES 0
#define PLACES  128
#define ROWS    192
#define ENDS    256

#define BYTES(value, reg) MOVL $value, AX; VPBROADCASTB AX, reg
#define LANES(value, reg) MOVL $value, AX; VPBROADCASTD AX, reg
#define MASK(value, reg)  MOVQ $value, AX; KMOVQ AX, reg

// Each move writes more than its element's length. The next one overwrites the excess.
#define SHORT_MOVE(i) \
	MOVQ    (SOURCES+8*i)(SP), AX; \
	MOVL    (PLACES+4*i)(SP), BX;  \
	VMOVDQU (AX), X0;              \
	VMOVDQU X0, (DX)(BX*1)

#define ANY_MOVE(i) \
	MOVQ      (SOURCES+8*i)(SP), AX; \
	MOVL      (PLACES+4*i)(SP), BX;  \
	MOVL      (ROWS+4*i)(SP), CX;    \
	VMOVDQU64 (REPEATS)(CX*1), Z0;   \
	VPERMB    (AX), Z0, Z0;          \
	VMOVDQU64 Z0, (DX)(BX*1)

#define SIXTEEN(move) \
	move(0); move(1); move(2); move(3); move(4); move(5); move(6); move(7); \
	move(8); move(9); move(10); move(11); move(12); move(13); move(14); move(15)

// func decodeGroups(out, block []byte, written, read int) (newWritten, newRead int)
TEXT ·decodeGroups(SB), NOSPLIT, $320-80
	MOVQ out_base+0(FP), OUT
	MOVQ block_base+24(FP), BLOCK
	MOVQ written+48(FP), WRITTEN
	MOVQ read+56(FP), READ
	LEAQ ·repeats(SB), REPEATS

	// A group writes at most 16 times 64 bytes, and reads 64 from anywhere in its window.
	MOVQ out_len+8(FP), R10
	SUBQ $1024, R10
	MOVQ block_len+32(FP), R11
	SUBQ $128, R11

	VMOVDQU64       (REPEATS), IOTA
	VPBROADCASTD    copySizes<>(SB), SIZES
	VBROADCASTI32X4 offsetMasks<>(SB), MASKS
	VPXORD          ZERO, ZERO, ZERO
	BYTES(2, B2)
	BYTES(3, B3)
	BYTES(62, B62)
	BYTES(63, B63)
	LANES(0x04030201, SPREAD)
	LANES(1, D1)
	LANES(3, D3)
	LANES(4, D4)
	LANES(7, D7)
	LANES(63, D63)
	LANES(16, D16)

	// The bytes of the lanes whose number has bit 0, 1, 2 or 3 set.
	MASK(0xF0F0F0F0F0F0F0F0, K4)
	MASK(0xFF00FF00FF00FF00, K5)
	MASK(0xFFFF0000FFFF0000, K6)
	MASK(0xFFFFFFFF00000000, K7)

group:
	CMPQ WRITTEN, R10
	JGT  done
	CMPQ READ, R11
	JGT  done

	// Z1: for each byte of a window, where the next element would start if one started here.
	// One that ends too late, as every long literal does, leads to itself.
	VMOVDQU64 (BLOCK)(READ*1), Z0
	VPTESTNMB B3, Z0, K1
	VPANDD    B3, Z0, Z1
	VPSHUFB   Z1, SIZES, Z1
	VPSRLW    $2, Z0, Z2
	VPANDD    B63, Z2, Z2
	VPADDB    B2, Z2, K1, Z1
	VPADDB    IOTA, Z1, Z1
	VPCMPUB   $5, B62, Z1, K1
	VMOVDQU8  IOTA, K1, Z1

	// Z2 to Z5: the same for 2, 4, 8 and 16 elements on. R13: the group's size in the block.
	VPERMB  Z1, Z1, Z2
	VPERMB  Z2, Z2, Z3
	VPERMB  Z3, Z3, Z4
	VPERMB  Z4, Z4, Z5
	VMOVD   X5, R13
	ANDL    $63, R13
	JZ      done

	// Z6: where element i starts, in each byte of lane i. Z7: its first byte. Z9: the next four.
	// K3: the lanes that have an element of this group.
	VPERMB.Z Z1, ZERO, K4, Z6
	VPERMB   Z2, Z6, K5, Z6
	VPERMB   Z3, Z6, K6, Z6
	VPERMB   Z4, Z6, K7, Z6
	VPERMB   Z0, Z6, Z7
	VPADDB   SPREAD, Z6, Z9
	VPERMB   Z0, Z9, Z9
	VPERMB   Z1, Z6, Z1
	VPCMPD   $4, Z1, Z6, K3

	// Z8: lengths, zero in the other lanes. Z9: offsets. K1: copies. K2: those with 11 bits of offset.
	VPANDD   D3, Z7, Z2
	VPTESTMD D3, Z7, K3, K1
	VPCMPEQD D1, Z2, K3, K2
	VPSRLD   $2, Z7, Z1
	VPANDD   D63, Z1, Z8
	VPADDD.Z D1, Z8, K3, Z8
	VPANDD   D7, Z1, Z1
	VPADDD   D4, Z1, K2, Z8
	VPERMD   MASKS, Z2, Z2
	VPANDD   Z2, Z9, Z9
	VPSRLD   $5, Z7, Z1
	VPANDD   D7, Z1, Z1
	VPSLLD   $8, Z1, Z1
	VPORD    Z1, Z9, K2, Z9

	// Z10: where each element's output ends. Z11: where it starts.
	VALIGND $15, ZERO, Z8, Z1
	VPADDD  Z1, Z8, Z10
	VALIGND $14, ZERO, Z10, Z1
	VPADDD  Z1, Z10, Z10
	VALIGND $12, ZERO, Z10, Z1
	VPADDD  Z1, Z10, Z10
	VALIGND $8, ZERO, Z10, Z1
	VPADDD  Z1, Z10, Z10
	VPSUBD  Z8, Z10, Z11
	VMOVDQU32 Z10, ENDS(SP)
	VMOVDQU32 Z11, PLACES(SP)

	// Every offset must be from one to the size of the output before it.
	VPBROADCASTD WRITTEN, Z1
	VPADDD       Z11, Z1, Z1
	VPSUBD       D1, Z9, Z2
	VPCMPUD      $5, Z1, Z2, K1, K2
	KORTESTW     K2, K2
	JNZ          done

	// A copy's bytes are in the output, and a literal's follow its first byte in the window.
	LEAQ          (OUT)(WRITTEN*1), DX
	LEAQ          1(BLOCK)(READ*1), AX
	VPBROADCASTQ  DX, Z4
	VPBROADCASTQ  AX, Z5
	VPANDD        D63, Z6, Z6
	VPSUBD        Z9, Z11, K1, Z6
	VPMOVSXDQ     Y6, Z1
	VPADDQ        Z5, Z1, Z2
	VPADDQ        Z4, Z1, K1, Z2
	VMOVDQU64     Z2, SOURCES(SP)
	VEXTRACTI64X4 $1, Z6, Y1
	KSHIFTRW      $8, K1, K2
	VPMOVSXDQ     Y1, Z1
	VPADDQ        Z5, Z1, Z2
	VPADDQ        Z4, Z1, K2, Z2
	VMOVDQU64     Z2, (SOURCES+64)(SP)

	ADDQ R13, READ
	MOVL (ENDS+60)(SP), AX
	ADDQ AX, WRITTEN

	// K2: copies that run into their own output. K3: long elements.
	VPCMPUD  $1, Z8, Z9, K1, K2
	VPCMPUD  $6, D16, Z8, K3
	KORTESTW K2, K3
	JNZ      any
	SIXTEEN(SHORT_MOVE)
	JMP group

any:
	VPSLLD.Z  $6, Z9, K2, Z1
	VMOVDQU32 Z1, ROWS(SP)
	SIXTEEN(ANY_MOVE)
	JMP group

done:
	VZEROUPPER
	MOVQ WRITTEN, newWritten+64(FP)
	MOVQ READ, newRead+72(FP)
	RET
