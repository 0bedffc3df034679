//go:build !race && !invariants

package storage

// hasFilters says whether this build writes and reads Bloom filters.
const hasFilters = true
