package txn

import (
	"github.com/tributarydb/tributary/sql/threshold"
	"github.com/tributarydb/tributary/sql/vector"
)

// Move is some rows that an UPDATE took from a foreign table to another partition. To that table's server
// they are just deleted, so a writer that was after them has to learn from here that they live on.
type Move struct {
	Table uint32
	// Rows are as they were, with all of the table's columns. It is nil if there were too many to keep.
	Rows *vector.Batch
}

// maxMovedBytes bounds the rows that a transaction keeps for its moves.
var maxMovedBytes = threshold.Of(1<<20, 256)

// moveLink is filled in, under the gate's mutex, when it stops being the last.
type moveLink struct {
	moves []Move
	next  *moveLink
}

// settleMoves is called, with the mutex held, once every later statement will see all of a commit.
func (g *gate) settleMoves(p *inFlightCommit) {
	if len(p.moves) > 0 {
		g.moves.moves, g.moves.next = p.moves, &moveLink{}
		g.moves, p.moves = g.moves.next, nil
	}
}

// NoteMove records rows that the transaction moves out of a foreign table.
func (t *Txn) NoteMove(table uint32, rows *vector.Batch) {
	move := Move{Table: table}
	if t.movedBytes < maxMovedBytes {
		move.Rows = rows.Clone()
		t.movedBytes += move.Rows.Size()
	} else if last := len(t.moves) - 1; last >= 0 && t.moves[last] == move {
		return
	}
	t.moves = append(t.moves, move)
	t.OnRollback(func() { t.moves = t.moves[:len(t.moves)-1] })
}

// MoveWatch finds the moves that are committed after some moment.
type MoveWatch struct {
	gate *gate
	from *moveLink
}

// WatchMoves starts a watch now.
func (t *Txn) WatchMoves() MoveWatch {
	g := &t.manager.gate
	g.mu.Lock()
	defer g.mu.Unlock()
	return MoveWatch{g, g.moves}
}

// Moves lists those that may have become visible so far.
func (w MoveWatch) Moves() (moves []Move) {
	if w.gate == nil {
		return nil
	}
	w.gate.mu.Lock()
	defer w.gate.mu.Unlock()
	for link := w.from; link != nil; link = link.next {
		moves = append(moves, link.moves...)
	}
	for _, p := range w.gate.inFlight {
		if !p.queued {
			moves = append(moves, p.moves...)
		}
	}
	return moves
}
