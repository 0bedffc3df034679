package storage

import (
	"encoding/binary"
	"log/slog"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/storage/internal/keys"
	"github.com/tributarydb/tributary/storage/internal/storagetest"
	"github.com/tributarydb/tributary/txn"
)

const indexedRows = 40000

// newDamagedIndex returns a store with a flipped bit among the entries of its index, and the name of that file.
func newDamagedIndex(t *testing.T) (f *fixture, name string) {
	f = &fixture{t: t}
	f.open(Options{Dir: "data", FS: vfs.NewMem(), CacheBytes: 64 << 20, PageRows: 2000, VersionBytes: 1 << 20})
	t.Cleanup(func() { must(t, f.Close()) })
	x, keys := f.begin(), make([]int64, 2000)
	for row := range int64(indexedRows) {
		if keys[row%2000] = row; row%2000 == 1999 {
			x.insert(keys...)
		}
	}
	x.commit()
	x = f.begin()
	_, err := f.index.Handle(firstColumnKeyer{}).Build(t.Context(), x.Txn, nil)
	must(t, err)
	x.commit()
	f.heap.saveExactly() // so that closing writes no other file
	must(t, f.db.Pebble.Compact(t.Context(), []byte{0}, []byte{0xff}, false))
	name = f.onlyTableFile()
	must(t, f.Close())
	storagetest.Change(t, f.options.FS, "data/"+name, storagetest.FlipMiddle)
	f.open(f.options)
	return f, name
}

func (f *fixture) onlyTableFile() string {
	levels, err := f.db.Pebble.SSTables()
	files := slices.Concat(levels...)
	if err != nil || len(files) != 1 {
		f.t.Fatalf("the table files are %v: %v", files, err)
	}
	return files[0].BackingSSTNum.String() + ".sst"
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
	b := f.db.NewBatch()
	b.Remove(keys.Object(keys.Index, indexID))
	b.Remove(keys.Object(keys.Index, indexID+1))
	b.Write(pebble.NoSync)
	must(f.t, f.db.Pebble.Flush())
}

func TestACompactionOverDamageLosesNoKey(t *testing.T) {
	f, name := newDamagedIndex(t)
	damaged := storagetest.Content(t, f.options.FS, "data/"+name)
	f.overlapIndex()
	if err := f.db.Pebble.Compact(t.Context(), []byte{0}, []byte{0xff}, false); !pebble.IsCorruptionError(err) {
		t.Fatalf("the compaction gave %v", err)
	}
	if storagetest.Content(t, f.options.FS, "data/"+name) != damaged {
		t.Error("the damaged file was changed")
	}
	x, refused := f.begin(), 0
	defer x.Rollback()
	for key := int64(0); key < indexedRows; key += 97 {
		if duplicate, err := x.index(x.insert(key)[0], key); err != nil {
			storagetest.ExpectError(t, err, name)
			refused++
		} else if !duplicate {
			t.Fatalf("key %d was taken twice", key)
		}
	}
	if refused == 0 {
		t.Error("no key met the damage")
	}
	storagetest.ExpectError(t, f.checkIndex(), name)
	if damage := f.CheckFiles(t.Context()); len(damage) != 1 || !strings.Contains(damage[0].Error(), name) {
		t.Errorf("the check found %v", damage)
	}
}

func TestDroppingADamagedIndexEndsTheDamage(t *testing.T) {
	for _, restart := range []bool{false, true} {
		f, _ := newDamagedIndex(t)
		f.drop(indexID)
		if restart {
			f.reopen()
		}
		must(t, f.Start(func(id ID) bool { return id == f.heap.id || !restart }))
		must(t, f.db.Pebble.Flush())
		_ = f.db.Pebble.Compact(t.Context(), []byte{0}, []byte{0xff}, false) // meets the damage, unless another has
		f.db.ExciseDamage(func(id ID) bool { return id == indexID })
		if damage := f.CheckFiles(t.Context()); damage != nil {
			t.Error("damage is left:", damage)
		}
		f.overlapIndex()
		must(t, f.db.Pebble.Compact(t.Context(), []byte{0}, []byte{0xff}, false))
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
	must(t, f.db.Pebble.Compact(t.Context(), []byte{0}, []byte{0xff}, false))
	name := f.onlyTableFile()
	must(t, f.Close())
	files := storagetest.Files(t, f.options.FS, "data")
	f.open(f.options)
	defer slog.SetLogLoggerLevel(slog.SetLogLoggerLevel(slog.LevelError + 1)) // hundreds of reports of damage
	const footerLen = 53
	for bit := range 8 * footerLen {
		fs := storagetest.WriteFiles(t, vfs.NewMem(), files)
		storagetest.Change(t, fs, "data/"+name, func(content []byte) { content[len(content)-1-bit/8] ^= 1 << (bit % 8) })
		s, err := Open(Options{Dir: "data", FS: fs, ReadOnly: true}, txn.NewManager())
		if err != nil {
			storagetest.ExpectError(t, err, name)
			continue
		}
		opened := &fixture{Store: s, t: t, heap: s.Heap(1)}
		x := opened.begin()
		opened.expectSum(x, 7)
		x.Rollback()
		must(t, s.Close())
	}
}

func TestTheCheckOfAnIndexFindsMissingEntriesAndDuplicates(t *testing.T) {
	f := newFixture(t, 4)
	ids := f.load(1, 2, 3, 4)
	x := f.begin()
	x.remove(ids[3]).commit() // a stale entry is no damage
	must(t, f.checkIndex())

	must(t, f.db.Pebble.Delete(binary.BigEndian.AppendUint64(keys.Numbered(keys.Index, indexID, 2), uint64(ids[1])), pebble.Sync))
	storagetest.ExpectError(t, f.checkIndex(), "rows with no entry: 1")
	f.load(2)
	storagetest.ExpectError(t, f.checkIndex(), "rows with no entry: 1; rows whose unique key another has: 1")
}

func TestTheCheckOfAHeapFindsAMissingChunk(t *testing.T) {
	f := newFixture(t, 2)
	f.load(1, 2)
	must(t, f.db.Pebble.Delete(keys.ForChunk(f.heap.id, 0, 2), pebble.Sync))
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
	f.open(Options{Dir: "data", FS: fs, CacheBytes: 64 << 10, PageRows: 2, VersionBytes: 64 << 10})
	defer func() { must(t, f.Close()) }()
	var sum int64
	for key := range int64(40) {
		f.load(key)
		sum += key
		if key%3 == 0 { // a new log, and soon an old one reused
			must(t, f.db.Pebble.Flush())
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
	f.open(Options{Dir: "data", FS: disk, CacheBytes: 64 << 10, PageRows: 4, VersionBytes: 64 << 10})
	f.load(1)
	f.reopen()
	f.load(2)
	files := storagetest.Files(t, disk.CrashClone(vfs.CrashCloneCfg{}), "data")
	must(t, f.Close())
	maps.DeleteFunc(files, func(name, _ string) bool { return strings.HasSuffix(name, ".log") })
	fs := storagetest.WriteFiles(t, vfs.NewMem(), files)
	o := f.options
	o.FS = fs
	_, err := Open(o, txn.NewManager())
	storagetest.ExpectError(t, err, ".log is missing")

	storagetest.WriteFiles(t, fs, map[string]string{"ACCEPT_LOSS": ""})
	left := &fixture{t: t}
	left.open(o)
	left.reopen()
	x := left.begin()
	left.expectSum(x, 1)
	x.commit()
	must(t, left.Close())
	if _, err := fs.Stat("data/ACCEPT_LOSS"); err == nil {
		t.Error("the next loss would be accepted too")
	}
}

func TestABackupSharesNoFileAndHoldsNoDamage(t *testing.T) {
	f, backup := &fixture{t: t}, filepath.Join(t.TempDir(), "backup")
	f.open(Options{Dir: t.TempDir(), CacheBytes: 64 << 10, PageRows: 2, VersionBytes: 64 << 10})
	f.load(1, 2)
	must(t, f.Backup(backup))
	must(t, f.Close())
	originals, _ := filepath.Glob(filepath.Join(f.options.Dir, "*.sst"))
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
	storagetest.ExpectError(t, damaged.Backup("backup"), name)
}
