//go:build !race && !invariants

package kv

// hasFilters says whether this build writes and reads Bloom filters.
const hasFilters = true
