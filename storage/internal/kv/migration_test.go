package kv

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"maps"
	"sync/atomic"
	"testing"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/cockroachdb/pebble/v2/vfs/errorfs"

	"github.com/tributarydb/tributary/storage/internal/storagetest"
)

func format1Files(t *testing.T, archive string) map[string]string {
	packed, err := zip.OpenReader("../../../testdata/format/1/" + archive)
	storagetest.Must(t, err)
	files := map[string]string{}
	for _, file := range packed.File {
		content, err := fs.ReadFile(packed, file.Name)
		storagetest.Must(t, err)
		files[file.Name] = string(content)
	}
	storagetest.Must(t, packed.Close())
	return files
}

func writeDirectory(t *testing.T, fs vfs.FS, files map[string]string) directory {
	return directory{storagetest.WriteFiles(t, fs, files), "data"}
}

func filesOf(t *testing.T, d directory) map[string]string { return storagetest.Files(t, d.fs, d.path) }

func storedKeys(t *testing.T, o Options) map[string]string {
	db, err := Open(o)
	storagetest.Must(t, err)
	keys := map[string]string{}
	storagetest.Must(t, db.Scan(nil, func(key, value []byte) error { keys[string(key)] = string(value); return nil }))
	storagetest.Must(t, db.release())
	return keys
}

func TestAPowerLossDuringTheMigrationOfFormat1LosesNothing(t *testing.T) {
	for _, archive := range []string{"data.zip", "crashed.zip"} {
		files := format1Files(t, archive)
		d := writeDirectory(t, vfs.NewMem(), files)
		want := storedKeys(t, Options{Dir: d.path, FS: d.fs, ReadOnly: true})
		if len(want) < 500 || !maps.Equal(files, filesOf(t, d)) {
			t.Fatalf("reading %s gave %d keys, or changed it", archive, len(want))
		}

		// Only a sync changes what a power loss leaves.
		disk, crashes := vfs.NewCrashableMem(), make(chan *vfs.MemFS, 1000)
		writeDirectory(t, disk, files)
		var migrating atomic.Bool
		migrating.Store(true)
		db, err := Open(Options{Dir: d.path, FS: errorfs.Wrap(disk, errorfs.InjectorFunc(func(op errorfs.Op) error {
			if migrating.Load() && op.Kind.ReadOrWrite() == errorfs.OpIsWrite && op.Kind != errorfs.OpFileWrite {
				crashes <- disk.CrashClone(vfs.CrashCloneCfg{})
			}
			return nil
		}))})
		storagetest.Must(t, err)
		storagetest.Must(t, db.Close())
		migrating.Store(false)
		crashes <- disk
		close(crashes)

		formats := map[int]bool{}
		for crashed := range crashes {
			d.fs = crashed
			format, err := d.readFormat()
			storagetest.Must(t, err)
			formats[format] = true
			if got := storedKeys(t, Options{Dir: d.path, FS: crashed}); !maps.Equal(got, want) {
				t.Fatalf("%s: %d keys of %d", archive, len(got), len(want))
			} else if format, _ = d.readFormat(); format != Format {
				t.Fatalf("%s: the format is %d", archive, format)
			}
		}
		if !formats[1] || !formats[Format] {
			t.Errorf("%s: the crashes left formats %v", archive, formats)
		}
	}
}

func TestADamagedFormat1IsRefusedAndLeftAlone(t *testing.T) {
	remove := func([]byte) []byte { return nil }
	flip := func(content []byte) []byte { content[100] ^= 1; return content }
	flipLast := func(content []byte) []byte { content[len(content)-1] ^= 1; return content }
	cut := func(content []byte) []byte { return content[:100] }
	for _, c := range []struct {
		archive, name, complaint string
		damage                   func([]byte) []byte
	}{
		{"data.zip", "000013.log", "000013.log", flip},
		{"data.zip", "000009.log", "000009.log", remove},
		{"data.zip", "000009.log", "000009.log", cut},
		{"data.zip", "000012.sst", "000012.sst", remove},
		{"data.zip", "MANIFEST-000010", "MANIFEST-000010", remove},
		{"data.zip", "MANIFEST-000010", "MANIFEST-000010", cut},
		{"data.zip", "MANIFEST-000010", "MANIFEST-000010", flipLast},
		{"data.zip", "marker.manifest.000002.MANIFEST-000010", "marker.manifest", remove},
		{"data.zip", "marker.format-version.000015.016", "marker.format-version", remove},
		{"crashed.zip", "000002.log", "000002.log", remove},
		{"crashed.zip", "marker.manifest.000001.MANIFEST-000001", "marker.manifest", remove},
	} {
		t.Run(c.name, func(t *testing.T) {
			files := format1Files(t, c.archive)
			if content := c.damage(bytes.Clone([]byte(files[c.name]))); content == nil {
				delete(files, c.name)
			} else {
				files[c.name] = string(content)
			}
			d := writeDirectory(t, vfs.NewMem(), files)
			_, err := Open(Options{Dir: d.path, FS: d.fs})
			storagetest.ExpectError(t, err, c.complaint)
			if !maps.Equal(files, filesOf(t, d)) {
				t.Error("the directory was changed")
			}
		})
	}
}

func TestAControlFileIsObeyedThoughTheFormatFileSays1(t *testing.T) {
	disk := vfs.NewCrashableMem()
	db := openInMemory(t, disk)
	db.Put([]byte("a key that is"), []byte("only in the log"), pebble.Sync)
	files := filesOf(t, directory{disk.CrashClone(vfs.CrashCloneCfg{}), "data"})
	storagetest.Must(t, db.Close())
	files[formatFile] = "1\n"

	d := writeDirectory(t, vfs.NewMem(), files)
	storedKeys(t, Options{Dir: d.path, FS: d.fs})
	if format, err := d.readFormat(); format != Format {
		t.Errorf("the format is left at %d: %v", format, err)
	}

	for name, content := range files {
		if isLog(name) { // format 1 takes this for a crash
			files[name] = content[:20]
		}
	}
	d = writeDirectory(t, vfs.NewMem(), files)
	_, err := Open(Options{Dir: d.path, FS: d.fs})
	storagetest.ExpectError(t, err, ".log has 20 of its")
}

func TestTheControlFileOfAnUnfinishedMigrationIsIgnored(t *testing.T) {
	files := format1Files(t, "data.zip")
	outdated := controlList{stateAdopting, []controlEntry{{name: "000001.log", length: 100}}}
	files[controlFile] = string(outdated.encode())
	d := writeDirectory(t, vfs.NewMem(), files)
	if keys := storedKeys(t, Options{Dir: d.path, FS: d.fs}); len(keys) < 500 {
		t.Errorf("got %d keys", len(keys))
	}
}
