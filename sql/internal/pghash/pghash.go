// Package pghash computes the hashes of a little-endian PostgreSQL: Bob Jenkins's lookup3, with its constants.
// With the seed 0, the lower 32 bits are the hash that takes no seed.
package pghash

import (
	"encoding/binary"
	"math/bits"
)

// Words hashes integers with one seed.
type Words lookup3

// ForWords returns that of a seed.
func ForWords(seed uint64) Words { return Words(start(4, seed)) }

// Word folds n to 32 bits in a way that leaves narrower integers as they are.
func (w Words) Word(n int64) uint64 {
	w.a += uint32(n) ^ uint32(n>>32) ^ uint32(n>>63)
	return lookup3(w).finish()
}

// Bytes hashes a string.
func Bytes(key []byte, seed uint64) uint64 {
	word := binary.LittleEndian.Uint32
	s := start(len(key), seed)
	for ; len(key) >= 12; key = key[12:] {
		s = lookup3{s.a + word(key), s.b + word(key[4:]), s.c + word(key[8:])}.mix()
	}
	var tail [12]byte
	copy(tail[:], key)
	return lookup3{s.a + word(tail[:]), s.b + word(tail[4:]), s.c + word(tail[8:])<<8}.finish()
}

type lookup3 struct{ a, b, c uint32 }

func start(length int, seed uint64) lookup3 {
	n := 0x9e3779b9 + 3923095 + uint32(length)
	if seed == 0 {
		return lookup3{n, n, n}
	}
	return lookup3{n + uint32(seed>>32), n + uint32(seed), n}.mix()
}

func (s lookup3) mix() lookup3 {
	a, b, c := s.a, s.b, s.c
	a, c = (a-c)^bits.RotateLeft32(c, 4), c+b
	b, a = (b-a)^bits.RotateLeft32(a, 6), a+c
	c, b = (c-b)^bits.RotateLeft32(b, 8), b+a
	a, c = (a-c)^bits.RotateLeft32(c, 16), c+b
	b, a = (b-a)^bits.RotateLeft32(a, 19), a+c
	c, b = (c-b)^bits.RotateLeft32(b, 4), b+a
	return lookup3{a, b, c}
}

func (s lookup3) finish() uint64 {
	a, b, c := s.a, s.b, s.c
	c = (c ^ b) - bits.RotateLeft32(b, 14)
	a = (a ^ c) - bits.RotateLeft32(c, 11)
	b = (b ^ a) - bits.RotateLeft32(a, 25)
	c = (c ^ b) - bits.RotateLeft32(b, 16)
	a = (a ^ c) - bits.RotateLeft32(c, 4)
	b = (b ^ a) - bits.RotateLeft32(a, 14)
	c = (c ^ b) - bits.RotateLeft32(b, 24)
	return uint64(b)<<32 | uint64(c)
}
