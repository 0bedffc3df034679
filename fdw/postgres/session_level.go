package postgres

import (
	"context"
	"slices"
	"strconv"

	"github.com/tributarydb/tributary/txn"
)

func levelName(depth int) string { return "level" + strconv.Itoa(depth) }

// enterLevel makes sure that a rollback to the latest local savepoint can undo the next write or row lock.
// Like all that changes the levels, it runs on the goroutine of the client's connection.
func (s *session) enterLevel(command uint32) *level {
	s.mergeReleased()
	depth, now := len(s.levels), s.txn.Position()
	if savepoint := s.txn.Enclosing(now); depth == 0 || s.levels[depth-1].since < savepoint {
		s.levels = append(s.levels, level{since: now, first: command, setup: len(s.setup)})
		s.txn.OnRollback(func() { s.leaveLevel(now) })
		if savepoint > 0 {
			s.addSetup("SAVEPOINT " + levelName(depth))
		}
	}
	return &s.levels[len(s.levels)-1]
}

// mergeReleased joins the levels that no rollback can now part. A server has room for only so many savepoints.
func (s *session) mergeReleased() {
	for depth := len(s.levels) - 1; depth > 0 && s.txn.Enclosing(s.levels[depth].since) <= s.levels[depth-1].since; depth-- {
		inner, outer := s.levels[depth], &s.levels[depth-1]
		for table, command := range inner.written {
			outer.noteWrite(command, table)
		}
		outer.keepsVersions, s.levels = outer.keepsVersions || inner.keepsVersions, s.levels[:depth]
		s.addSetup("RELEASE SAVEPOINT " + levelName(depth))
	}
}

func (s *session) addSetup(command string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.setup = append(s.setup, command)
}

func (s *session) noteWrite(command uint32, table string) {
	s.noteAccess(table, writing)
	s.enterLevel(command).noteWrite(command, table)
}

func (l *level) noteWrite(command uint32, table string) {
	if l.written == nil {
		l.written = map[string]uint32{}
	}
	l.written[table] = max(l.written[table], command)
}

// writtenSince reports whether a command, or a later one, has written a table.
func (s *session) writtenSince(command uint32, table string) bool {
	return slices.ContainsFunc(s.levels, func(l level) bool { return l.written[table] >= command })
}

// writtenAfter reports whether a later command has written any table.
func (s *session) writtenAfter(command uint32) bool {
	for _, l := range s.levels {
		for _, writer := range l.written {
			if writer > command {
				return true
			}
		}
	}
	return false
}

// keepVersions stops the server from removing the row versions that a scan is about to name, and their links
// to newer ones. An open cursor does that by holding a snapshot, as higher isolation levels do anyway.
func (s *session) keepVersions() {
	if s.txn.Isolation == txn.ReadCommitted && !slices.ContainsFunc(s.levels, func(l level) bool { return l.keepsVersions }) {
		s.levels[len(s.levels)-1].keepsVersions = true
		s.addSetup("DECLARE horizon CURSOR FOR SELECT")
	}
}

// leaveLevel undoes the innermost level's work. If it cannot, the connection is closed, and stays so to fail the transaction.
func (s *session) leaveLevel(since txn.Savepoint) {
	if s.ended || s.levels[len(s.levels)-1].since != since { // or it has been merged
		return
	}
	s.seize()
	defer s.endTurn()
	depth := len(s.levels) - 1
	left, sent := s.levels[depth], s.sent
	s.levels, s.setup, s.sent = s.levels[:depth], s.setup[:left.setup], min(sent, left.setup)
	if s.txn.Enclosing(since) == 0 || depth == 0 && s.txn.Isolation == txn.ReadCommitted {
		s.rollBack()
	} else if sent > left.setup {
		s.undo("ROLLBACK TO SAVEPOINT "+levelName(depth), "RELEASE SAVEPOINT "+levelName(depth))
	}
}

// write has work start a change to a table. What it leaves unread of the answer is read later.
func (s *session) write(ctx context.Context, command uint32, table string, work func(*conn) error) error {
	for _, r := range s.openResults() { // they must not see it
		r.spoolRest()
		select {
		case <-r.ended:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	s.noteWrite(command, table)
	return s.perform(ctx, work)
}

// perform has work make a request, in the innermost level. Its error stands until that level is left.
func (s *session) perform(ctx context.Context, work func(*conn) error) error {
	if err := s.takeTurn(ctx, nil); err != nil {
		return err
	}
	defer s.endTurn()
	for retried := false; ; retried = true {
		c, err := s.request(ctx)
		if err != nil {
			return err
		}
		for err = work(c); err == nil && c.controls > 0; {
			_, err = c.receive(ctx)
		}
		if retried || !c.diedIdle() {
			s.failure = err
			return err
		}
		s.release()
	}
}
