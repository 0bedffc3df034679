// Package storage keeps heaps, indexes, sequences and the catalog's records in Pebble.
//
// A heap is a list of pages. A page is an image, with one compressed chunk for each column,
// and the row versions that override it.
//   - Versions live in memory, and are installed before Pebble hears of them. A commit writes
//     the newest version of each row as a record; records are read back only at start-up.
//   - A fold moves the versions that every snapshot sees into the image, and deletes their records.
//   - A page's latch covers its image in Pebble as well as in memory, so a reader that holds
//     it gets chunks and versions of one moment.
//   - An index entry is a hint. It counts only if the version in view has exactly its key.
//
// Start at store.go, heap.go and page.go. keys.go, image.go, chunk.go and row.go have the byte layouts.
//
// Storage knows a column only by its id and kind, so no change to the catalog can race with a fold.
// It is not offered as API.
package storage
