// Package subscription keeps tables like those that another server publishes. Each enabled subscription has a worker,
// which writes through a session of its own, as a client would. So a target may be local, partitioned or distributed.
//   - Whole transactions of the publisher are applied, several to one of ours. Their position is stored in that same commit,
//     and only then confirmed. So each appears whole and once, whichever side crashes.
//   - New tables are copied at one snapshot. That commits together with the other tables' changes up to the same position.
//   - A change that cannot be applied fails the worker, which tries again from the stored position. Nothing is skipped.
//   - Statements run as their table's owner, with session_replication_role set to replica.
package subscription
