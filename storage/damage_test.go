package storage

import (
	"fmt"
	"log/slog"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/txn"
)

func contentOf(t *testing.T, d directory, name string) string {
	content, err := d.read(name)
	must(t, err)
	return string(content)
}

// filesOf reads a directory that no store has open.
func filesOf(t *testing.T, d directory) map[string]string {
	names, err := d.list()
	must(t, err)
	files := map[string]string{}
	for _, name := range names {
		files[name] = contentOf(t, d, name)
	}
	return files
}

// change edits a file in place, as a bad disk would.
func change(t *testing.T, d directory, name string, edit func(content []byte)) {
	content, err := d.read(name)
	must(t, err)
	edit(content)
	file, err := d.fs.OpenReadWrite(d.join(name), vfs.WriteCategoryUnspecified)
	must(t, err)
	_, err = file.WriteAt(content, 0)
	must(t, err)
	must(t, file.Close())
}

func flipMiddle(content []byte) { content[len(content)/2] ^= 1 }

func expectError(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Fatalf("got %v, want an error with %q", err, words)
	}
}

func await(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

const indexedRows = 40000

// newDamagedIndex returns a store with a flipped bit among the entries of its index, and the name of that file.
func newDamagedIndex(t *testing.T) (f *fixture, name string) {
	f = &fixture{t: t}
	f.open(Options{Dir: "data", FS: vfs.NewMem(), CacheBytes: 64 << 20, PageRows: 2000, TransactionBytes: 1 << 20})
	t.Cleanup(func() { must(t, f.Close()) })
	x, keys := f.begin(), make([]int64, 2000)
	for row := range int64(indexedRows) {
		if keys[row%2000] = row; row%2000 == 1999 {
			x.insert(keys...)
		}
	}
	x.commit()
	x = f.begin()
	_, err := f.index.Handle().Build(t.Context(), f.Writer(x.Txn), nil)
	must(t, err)
	x.commit()
	must(t, f.db.Compact(t.Context(), []byte{0}, []byte{0xff}, false))
	name = f.onlyTableFile()
	must(t, f.Close())
	change(t, f.dir, name, flipMiddle)
	f.open(f.options)
	return f, name
}

func (f *fixture) onlyTableFile() string {
	files, err := f.tableFiles()
	if err != nil || len(files) != 1 {
		f.t.Fatalf("the table files are %v: %v", files, err)
	}
	return slices.Collect(maps.Keys(files))[0]
}

func (f *fixture) pauseCompactions(duration time.Duration) {
	f.faults.mu.Lock()
	defer f.faults.mu.Unlock()
	f.faults.pausedUntil = time.Now().Add(duration)
}

func (f *fixture) checkIndex() error {
	x := f.begin()
	defer x.Rollback()
	snapshot := x.Snapshot()
	defer snapshot.Release()
	return f.index.Check(f.t.Context(), snapshot)
}

// overlapIndex adds a sublevel whose compaction must read the whole index.
func (f *fixture) overlapIndex() {
	b := f.newBatch()
	b.remove(objectKey(prefixIndex, f.index.id))
	b.remove(objectKey(prefixIndex, f.index.id+1))
	b.write(pebble.NoSync)
	must(f.t, f.db.Flush())
}

func TestACompactionOverDamageLosesNoKey(t *testing.T) {
	f, name := newDamagedIndex(t)
	damaged := contentOf(t, f.dir, name)
	f.overlapIndex()
	if err := f.db.Compact(t.Context(), []byte{0}, []byte{0xff}, false); !pebble.IsCorruptionError(err) {
		t.Fatalf("the compaction gave %v", err)
	}
	if contentOf(t, f.dir, name) != damaged {
		t.Error("the damaged file was changed")
	}
	x, refused := f.begin(), 0
	defer x.Rollback()
	for key := int64(0); key < indexedRows; key += 97 {
		if duplicate, err := x.index(x.insert(key)[0], key); err != nil {
			expectError(t, err, name)
			refused++
		} else if !duplicate {
			t.Fatalf("key %d was taken twice", key)
		}
	}
	if refused == 0 {
		t.Error("no key met the damage")
	}
	expectError(t, f.checkIndex(), name)
	if damage := f.CheckFiles(t.Context()); len(damage) != 1 || !strings.Contains(damage[0].Error(), name) {
		t.Errorf("the check found %v", damage)
	}
}

// Pebble cannot set a file of level 0 aside, so nothing but the pause keeps it from trying again at once.
func TestFailedCompactionsPauseAndWritesAreRefusedBeforeTheyBlock(t *testing.T) {
	f := newFixture(t, 2)
	b := f.newBatch()
	for key := range 5000 {
		b.set(f.index.appendEntry(nil, fmt.Append(nil, key), 0), nil)
	}
	b.write(pebble.NoSync)
	f.pauseCompactions(time.Hour) // keeps the file in level 0 for now
	must(t, f.db.Flush())
	name := f.onlyTableFile()
	change(t, f.dir, name, flipMiddle)
	f.overlapIndex()
	f.pauseCompactions(0)
	await(t, "a compaction to fail", f.faults.pausing)
	must(t, f.stall())
	f.pauseCompactions(time.Hour)
	before := f.db.Metrics().Compact.FailedCount
	for range refusedSublevels {
		f.overlapIndex()
	}
	if after := f.db.Metrics().Compact.FailedCount; after != before {
		t.Errorf("%d more compactions failed during the pause", after-before)
	}
	must(t, f.Start(func(ID) bool { return true }))
	await(t, "writes to be refused", f.space.refusing)
	x := f.begin()
	x.insert(1)
	err := x.Commit(t.Context(), true)
	expectError(t, err, name)
	if !pgerr.Is(err, pgerr.DataCorrupted) {
		t.Errorf("got %v", err)
	}

	f.Drop(f.index.id)
	await(t, "writes to resume", func() bool { return !f.space.refusing() })
	f.load(1)
}

func TestDroppingADamagedIndexEndsTheDamage(t *testing.T) {
	for _, restart := range []bool{false, true} {
		f, _ := newDamagedIndex(t)
		f.drop(f.index.id)
		if restart {
			f.reopen()
		}
		must(t, f.Start(func(id ID) bool { return id == f.heap.id || !restart }))
		must(t, f.db.Flush())
		_ = f.db.Compact(t.Context(), []byte{0}, []byte{0xff}, false) // meets the damage, unless another has
		f.exciseDamage(t.Context())
		if damage := f.CheckFiles(t.Context()); damage != nil || f.faults.sawDamage() {
			t.Error("damage is left:", damage)
		}
		f.overlapIndex()
		must(t, f.db.Compact(t.Context(), []byte{0}, []byte{0xff}, false))
		x := f.begin()
		f.expectSum(x, indexedRows*(indexedRows-1)/2)
		x.commit()
	}
}

// A footer has no checksum.
func TestEveryBitOfAFooterIsHarmlessOrNamed(t *testing.T) {
	f := newFixture(t, 2)
	f.load(1, 2)
	f.load(4)
	f.reopen()
	name := f.onlyTableFile()
	must(t, f.Close())
	files := filesOf(t, f.dir)
	f.open(f.options)
	defer slog.SetLogLoggerLevel(slog.SetLogLoggerLevel(slog.LevelError + 1)) // hundreds of reports of damage
	const footerLen = 53
	for bit := range 8 * footerLen {
		d := writeDirectory(t, vfs.NewMem(), files)
		change(t, d, name, func(content []byte) { content[len(content)-1-bit/8] ^= 1 << (bit % 8) })
		s, err := Open(Options{Dir: d.path, FS: d.fs, ReadOnly: true}, txn.NewManager())
		if err != nil {
			expectError(t, err, name)
			continue
		}
		opened := &fixture{Store: s, t: t, heap: s.Heap(1)}
		x := opened.begin()
		opened.expectSum(x, 7)
		x.Rollback()
		must(t, s.Close())
	}
}

func writeDirectory(t *testing.T, fs vfs.FS, files map[string]string) directory {
	d := directory{fs, "data"}
	must(t, d.create())
	for name, content := range files {
		must(t, d.replace(name, []byte(content)))
	}
	return d
}

func TestTheCheckOfAnIndexFindsMissingEntriesAndDuplicates(t *testing.T) {
	f := newFixture(t, 4)
	ids := f.load(1, 2, 3, 4)
	x := f.begin()
	x.remove(ids[3]).commit() // a stale entry is no damage
	must(t, f.checkIndex())

	keys, _ := firstColumnKeyer{}.Keys(rowsOf(0, 2))
	must(t, f.db.Delete(f.index.appendEntry(nil, keys.Bytes(0), ids[1]), pebble.Sync))
	expectError(t, f.checkIndex(), "rows with no entry: 1")
	f.load(2)
	expectError(t, f.checkIndex(), "rows with no entry: 1; rows whose unique key another has: 1")
}

func TestTheCheckOfAHeapFindsAMissingChunk(t *testing.T) {
	f := newFixture(t, 2)
	f.load(1, 2)
	must(t, f.db.Delete(chunkKey(f.heap.id, 0, 2), pebble.Sync))
	f.reopen()
	x := f.begin()
	defer x.Rollback()
	snapshot := x.Snapshot()
	defer snapshot.Release()
	must(t, f.heap.Check(t.Context(), []Column{{ID: 1, Kind: vector.Int}}, snapshot))
	if err := f.heap.Check(t.Context(), testColumns, snapshot); !pgerr.Is(err, pgerr.DataCorrupted) {
		t.Errorf("got %v", err)
	}
}

// Whatever part of its unsynced writes a disk keeps, the control file must not take that for damage.
func TestAPowerLossIsNotDamage(t *testing.T) {
	fs, f, r := vfs.NewCrashableMem(), &fixture{t: t}, rand.New(rand.NewPCG(1, 2))
	f.open(Options{Dir: "data", FS: fs, CacheBytes: 64 << 10, PageRows: 2, TransactionBytes: 64 << 10})
	defer func() { must(t, f.Close()) }()
	var sum int64
	for key := range int64(40) {
		f.load(key)
		sum += key
		if key%3 == 0 { // a new log, and soon an old one reused
			must(t, f.db.Flush())
		}
		after, o := &fixture{t: t}, f.options
		o.FS = fs.CrashClone(vfs.CrashCloneCfg{UnsyncedDataPercent: r.IntN(101), RNG: r})
		after.open(o)
		x := after.begin()
		after.expectSum(x, sum)
		x.commit()
		must(t, after.Close())
	}
}

func TestAcceptingLossOpensWhatIsLeft(t *testing.T) {
	disk, f := vfs.NewCrashableMem(), &fixture{t: t}
	f.open(Options{Dir: "data", FS: disk, CacheBytes: 64 << 10, PageRows: 4, TransactionBytes: 64 << 10})
	f.load(1)
	f.reopen()
	f.load(2)
	files := filesOf(t, directory{disk.CrashClone(vfs.CrashCloneCfg{}), "data"})
	must(t, f.Close())
	maps.DeleteFunc(files, func(name, _ string) bool { return isLog(name) })
	d := writeDirectory(t, vfs.NewMem(), files)
	o := f.options
	o.FS = d.fs
	_, err := Open(o, txn.NewManager())
	expectError(t, err, ".log is missing")

	must(t, d.replace(acceptLossFile, nil))
	left := &fixture{t: t}
	left.open(o)
	left.reopen()
	x := left.begin()
	left.expectSum(x, 1)
	x.commit()
	must(t, left.Close())
	if d.has(acceptLossFile) {
		t.Error("the next loss would be accepted too")
	}
}

func TestTheControlFileGrows(t *testing.T) {
	f := newFixture(t, 2)
	var added []controlEntry
	for i := range 3 * controlGrowth {
		added = append(added, controlEntry{fmt.Sprint("other-", i), int64(i), uint32(i)})
		must(t, f.control.note(added[i]))
	}
	list, ok := decodeControl([]byte(contentOf(t, f.dir, controlFile)))
	if !ok || slices.ContainsFunc(added, func(e controlEntry) bool { return !slices.Contains(list.entries, e) }) {
		t.Errorf("it lists %v", list)
	}
}

func TestABackupSharesNoFileAndHoldsNoDamage(t *testing.T) {
	f, backup := &fixture{t: t}, filepath.Join(t.TempDir(), "backup")
	f.open(Options{Dir: t.TempDir(), CacheBytes: 64 << 10, PageRows: 2, TransactionBytes: 64 << 10})
	f.load(1, 2)
	must(t, f.Backup(backup))
	must(t, f.Close())
	originals, _ := filepath.Glob(f.dir.join("*.sst"))
	for _, path := range originals {
		must(t, os.Truncate(path, 0))
	}
	o := f.options
	o.Dir = backup
	f.open(o)
	x := f.begin()
	f.expectSum(x, 3)
	x.commit()
	must(t, f.Close())

	damaged, name := newDamagedIndex(t)
	expectError(t, damaged.Backup("backup"), name)
}
