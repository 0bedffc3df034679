// Package move takes shards from one server to another, and splits them, while they are in use.
// Its unit is one shard of a group: the same part of every co-located table. It also takes a partition between local pages
// and a server, which partition.go explains.
//
// A move (relocate.go):
//
//  1. Locks the cluster and the group's tables against DDL and other moves, and records both places as unsettled.
//  2. Copies the rows at the snapshot of a temporary slot, and builds the indexes (transfer.go).
//  3. Applies the slot's changes until it is close behind (replay.go).
//  4. Takes the lock that the group's writers share, and applies the rest (switch.go).
//  5. Changes the map in one local commit, and lets the writers go. They plan again, and find the new place.
//  6. Settles both places (settle.go).
//
// Invariants:
//   - The map alone says which copy counts. Settling drops the other, so it ends a move that succeeded and undoes one that
//     did not, at whichever step that was. What cannot be settled at once, or was cut off by a crash, is left to the janitor.
//   - A slot ends with its connection, so none is ever forgotten.
//   - From step 4 until the writers go, both copies are the same. A reader of the old one must have taken all its snapshots
//     by then, and keeps it from being dropped (readers.go). It never waits.
package move
