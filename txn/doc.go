// Package txn decides what each statement sees, who waits for whom, and when a commit is final.
//   - Every write carries a Stamp. Undoing a write or releasing a row lock changes only the stamp.
//   - Commits take timestamps in the order that they enter the log. The watermark passes a
//     commit only once it, and every earlier one, is as durable as it asked to be.
//   - A transaction's locks are released after the watermark has passed it, so whoever
//     waited for it sees it with a new snapshot. Only a plain update may take its rows sooner. See overtake.go.
//   - A transaction that wrote in several places commits if and only if its decision enters the local log.
//     The decision is synced before any server hears COMMIT PREPARED, and kept until all have.
//   - A prepared transaction is rolled back only if it is known not to have committed. See history.
//   - A reader of several servers sees all of a commit or none of it. See consistent_reads.go.
//
// Storage and shards take part through interfaces; this package does no I/O.
// It is not offered as API.
package txn
