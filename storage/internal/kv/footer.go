package kv

import (
	"encoding/binary"
	"fmt"
	"strings"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"
)

// footerFS refuses a table file whose footer has another version than ours. No checksum covers that number,
// and Pebble panics if a flipped bit makes it the next one.
type footerFS struct{ vfs.FS }

// tableVersion goes with Pebble's FormatVirtualSSTables.
const tableVersion = 4

func (fs footerFS) Open(path string, options ...vfs.OpenOption) (vfs.File, error) {
	f, err := fs.FS.Open(path, options...)
	if err != nil || !strings.HasSuffix(path, ".sst") {
		return f, err
	}
	var tail [4 + 8]byte // the version, and a magic number
	info, err := f.Stat()
	if err == nil && info.Size() >= int64(len(tail)) {
		_, err = f.ReadAt(tail[:], info.Size()-int64(len(tail)))
	}
	if err == nil && binary.LittleEndian.Uint32(tail[:]) != tableVersion {
		err = fmt.Errorf("%w: invalid footer in %s", pebble.ErrCorruption, fs.PathBase(path))
	}
	if err != nil {
		_ = f.Close() // it was only read
		return nil, err
	}
	return f, nil
}
