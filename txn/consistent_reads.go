package txn

// Consistent reads across servers
//
// A commit becomes visible in one step in each Place (local storage, or a foreign server), but at a different moment in each.
// The servers are stock PostgreSQL, which cannot be asked for a snapshot as of some common time. So a reader that takes
// a snapshot of A and then one of B could see a transfer leave A and not arrive at B. Such a read is "torn".
// A set of snapshots that agree about every commit is a consistent cut, and the type Cut keeps track of one.
//
// Every commit of ours passes through this process, so it can choose the moments of the snapshots instead.
// The guarantee lives in its memory, and does not cover clients that write to a server directly.
//
// Invariants:
//
//  1. Registration. A commit that writes to a server enters the gate before it can be visible anywhere, and is "in flight"
//     until it is visible everywhere or has aborted. Each time that it becomes visible in a place, the gate's clock advances.
//  2. Atomicity. Two snapshots of a cut are accepted only if no commit that wrote to both of their places was in flight
//     at any time between the start of the first and the end of the second. The two may be of one server.
//  3. Recency. A commit is visible here from its decision, and on a server only after COMMIT PREPARED. Whoever has seen it
//     in one place must not then miss it in another, so a read waits for the second phases on its servers.
//  4. Order. A cut does not show a commit in one place and miss an earlier one in another, such as an item without its order.
//  5. Progress. Readers hold commits back only with pauses, and every pause has a time limit. Pauses and commits that
//     conflict are served in order of arrival, so neither starves. A pause that runs out costs the reader, never the commit.
//  6. A reader that cannot be given these guarantees fails with SQLSTATE 40001.
//
// Outline of a commit (gate.go):
//
//  1. gate.enter registers it with its places, and waits for the earlier pauses that conflict with it.
//  2. gate.markVisible follows each place's commit, and records the time for each pair of places that it wrote to.
//  3. If a server does not answer, gate.leaveToResolver keeps the commit in flight, and a reader who needs it delivers it.
//
// Outline of a read:
//
//  1. SecondPhases.Await waits as invariant 3 demands (second_phase.go). A reader that takes one snapshot needs nothing more.
//  2. Txn.TakeCut first tries optimistically, with no pause, unless a conflicting commit is in flight already (cut_take.go).
//  3. While the snapshots are being taken, commitOrder makes a commit that might break invariant 4 wait
//     until the snapshot of its own server has been taken (cut_order.go).
//  4. Cut.Taking and Cut.Took bracket each snapshot of a server. Took compares the gate's times with
//     the cut's, and marks the cut as torn if invariant 2 or 4 may have been broken (cut.go).
//  5. A torn cut is dropped. The reader pauses the conflicting commits, waits for those in flight, and tries again.
//     Each pause is twice as long as the last, and after the longest the reader fails.
//  6. Some snapshots are deferred: they can be taken only while the statement runs, as for a scan that waits for a value.
//     The pause then stays in force for a while. Took still checks each, but the statement can no longer start over.
//
// At READ COMMITTED a cut lasts for a statement. At the higher levels it lasts for the transaction, and grows as statements
// reach new servers. Its earlier snapshots cannot be taken again, so a commit that has come between is a failure.
//
// A write that is sent to a server whole, or a scan that locks rows, takes its snapshot as it runs, and may wait there
// for the very commit that a pause would hold back. So at READ COMMITTED it starts a ChangeWatch instead (change.go), which
// notes any commit that touches several of its snapshots and could add to the rows that it finds. The engine then undoes
// the statement and runs it once more, with a cut.
