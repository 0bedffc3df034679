// Package home keeps a coordinator's records in a PostgreSQL database, and lets one coordinator at a time change them.
// PostgreSQL does the replicating, and its row lock on the lease decides every race.
//
//  1. The lease is one row, with an epoch and a sequence number. Every write of records adds 1 to that number in the same
//     transaction, and takes effect only if the row still has the writer's epoch. So a coordinator that has been replaced writes nothing.
//  2. A standby takes the lease, with the next epoch, once it has watched that number stand still for a whole term.
//     The holder counts its term from before it sent its last write. So the two never serve at once, and need no common clock.
//  3. Writes are sent one at a time, in order, and each is repeated until it is acknowledged. An earlier attempt that arrives late
//     is harmless: it either changes the same values again, or finds a later number and does nothing.
//  4. A write counts only once its commit has returned with no warning, and so has reached any synchronous standby.
//  5. A coordinator that finds another epoch, or a home that has lost a write, ends its process. It cannot know what became
//     of the commits that were waiting, so it must neither report on them nor tell the shards anything.
//
// It is not offered as API.
package home
