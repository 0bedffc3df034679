//go:build race || invariants

package kv

// hasFilters is false where Pebble checks its invariants. It then splits every key that it compares, even a bound or
// a prefix, and asserts that the order is the same. Only a whole index entry can be split, since nothing marks its row id.
// Files are the same otherwise, so either build opens the other's.
const hasFilters = false
