//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// Only SSE2 is used, which every amd64 has.

#define record  SI
#define last    CX // The last index from which a guess and the byte after it can be read.
#define member  AX // Where the present member starts.
#define at      BX
#define guessed DI
#define passed  R8

#define FILL(byte, into) \
	MOVQ       $(byte*0x0101010101010101), DX; \
	MOVQ       DX, into; \
	PUNPCKLQDQ into, into

// func skipUnwanted(b []byte, i int, guesses []guess) (next, members int)
TEXT ·skipUnwanted(SB), NOSPLIT, $0-72
	MOVQ b_base+0(FP), record
	MOVQ b_len+8(FP), last
	SUBQ $(const_guessBytes+1), last
	MOVQ i+24(FP), member
	MOVQ guesses_base+32(FP), guessed
	XORQ passed, passed
	FILL(0x22, X5) // Quote.
	FILL(0x5c, X6) // Backslash.
	FILL(0x1f, X7) // The highest control character.

key:
	CMPQ  passed, guesses_len+40(FP)
	JGE   done
	CMPQ  member, last
	JGT   done
	CMPQ  guess_member(guessed), $0
	JNE   done
	MOVQ  guess_length(guessed), at
	TESTQ at, at
	JZ    done

	// As guess.matches.
	MOVOU    (record)(member*1), X0
	MOVOU    16(record)(member*1), X1
	MOVOU    guess_masks(guessed), X2
	MOVOU    guess_masks+16(guessed), X3
	PAND     X2, X0
	PAND     X3, X1
	MOVOU    guess_words(guessed), X2
	MOVOU    guess_words+16(guessed), X3
	PCMPEQB  X2, X0
	PCMPEQB  X3, X1
	PAND     X1, X0
	PMOVMSKB X0, DX
	CMPL     DX, $0xffff
	JNE      done

	ADDQ member, at
	CMPB (record)(at*1), $0x22
	JNE  done
	INCQ at

text:
	// Find the next quote, backslash or control character.
	CMPQ     at, last
	JGT      done
	MOVOU    (record)(at*1), X0
	MOVO     X0, X1
	MOVO     X0, X2
	PMINUB   X7, X2
	PCMPEQB  X0, X2
	PCMPEQB  X5, X0
	PCMPEQB  X6, X1
	POR      X1, X0
	POR      X2, X0
	PMOVMSKB X0, DX
	TESTL    DX, DX
	JNZ      stop
	ADDQ     $16, at
	JMP      text

stop:
	BSFL    DX, DX
	LEAQ    2(at)(DX*1), at
	MOVWLZX -2(record)(at*1), DX
	CMPL    DX, $0x225c          // \"
	JEQ     text
	CMPL    DX, $0x2c22          // ",
	JNE     done
	MOVQ    at, member
	ADDQ    $guess__size, guessed
	INCQ    passed
	JMP     key

done:
	MOVQ member, next+56(FP)
	MOVQ passed, members+64(FP)
	RET
