package storage

import (
	"testing"

	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/txn"
)

func TestTransactionBudget(t *testing.T) {
	f := newFixture(t, 4)
	x := f.begin()
	for f.heap.Rows()*versionBytes < 2*f.options.TransactionBytes { // bulk writes cost none of it
		x.insert(1, 2, 3, 4)
	}
	x.Rollback()

	x = f.begin()
	x.mustIndex(x.insert(1)[0], 1)
	savepoint := x.Savepoint()
	for range 2 {
		var err error
		stored := int64(-1)
		for ; err == nil && stored < f.options.TransactionBytes; stored++ {
			_, err = x.store(5)
		}
		if !pgerr.Is(err, pgerr.ProgramLimitExceeded) || stored < 100 {
			t.Fatalf("after %d rows: %v", stored, err)
		}
		x.RollbackTo(savepoint)
	}
	x.mustIndex(x.insert(2)[0], 2)
	x.commit()
	f.expectLasting(contents{1: 0, 2: 0})
}

func TestStartDeletesWhatWasNeverPublished(t *testing.T) {
	f := newFixture(t, 4)
	f.begin().insert(1, 2, 3, 4)
	f.reopen()
	must(t, f.Start(func(ID) bool { return true }))
	if n := f.keysUnder(prefixChunk) + f.keysUnder(prefixHeader); n > 0 {
		t.Errorf("%d keys are left", n)
	}
	f.begin().expect(contents{})
}

func TestRowLocksCountAgainstTheBudget(t *testing.T) {
	f := newFixture(t, 2000)
	loader, x := f.begin(), f.begin()
	ids := loader.insert(make([]int64, 2000)...)
	loader.commit()
	for range ids { // the same lock again costs nothing
		must(t, x.locker(ids[0], txn.ForShare)())
	}
	var err error
	for i := 0; i < len(ids) && err == nil; i++ {
		_, err = x.lock(ids[i], txn.ForShare)
	}
	if !pgerr.Is(err, pgerr.ProgramLimitExceeded) {
		t.Errorf("got %v", err)
	}
}
