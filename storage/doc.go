// Package storage keeps heaps, indexes, sequences and the catalog's records in Pebble.
//
// A heap is a set of pages. A page is an image, with one compressed chunk for each column, and the row versions around it.
// A row's history, newest first, is:
//
//  1. Its recent versions, which override the image. They are installed in memory before Pebble hears of them,
//     and a commit writes the newest as a record. Past the budget, a row's recent versions move together to the spill store.
//  2. The image. A fold moves a row's newest committed version there, and deletes its record.
//  3. Its undo, if some snapshot does not see what was folded. That is in the spill store, and only such snapshots read it.
//
// What always holds:
//   - Images and records are all that a restart needs. The spill store does not outlive the process.
//   - A page's latch covers its image in Pebble as well as in memory, so a reader that holds it gets chunks and versions of one moment.
//   - Memory follows the work in hand, not the data. A page is read when it is first used, and leaves when it has gone cold.
//   - Locks are taken in this order: the janitor's work mutex or an index's latch, a heap's insert mutex,
//     one page's latch, and then those that guard a list.
//
// Start at store.go, heap.go, page.go and history.go. Under internal, keys, image, chunk and row have the byte layouts,
// kv has the data directory, and index the indexes.
//
// Storage knows a column only by its id and kind, so no change to the catalog can race with a fold.
// It is not offered as API.
package storage
