package kv

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"
	"sync"
	"syscall"

	"github.com/cockroachdb/pebble/v2/vfs"
)

// The control file lists the logs and manifests that must exist, and how much of each has been synced.
// Pebble cannot know that: it takes a bad record for the end of a file, and replays whichever logs it finds.
//
//   - The file never claims more than is durable. An entry is written after the sync that it
//     describes, and is durably removed before its file is.
//   - A file's first entry is synced. Later ones are only written, so that a commit waits for one sync and
//     not two. The process's death loses none of them, and a power loss those since the janitor's last round.
//   - Every line has the same length and its own checksum, and is replaced in place. None spans two
//     sectors, so none is torn, and a full disk does not stand in the way.
//
// The first line gives the state of the store, and the number of lines that follow.
const (
	controlFile    = "CONTROL"
	controlLineLen = 64
	controlLayout  = "%-24s %20d %08x"
	// controlGrowth is how many free lines are added when none is left.
	controlGrowth = 15

	stateCreating = "creating" // Pebble has yet to finish making the store, so there is nothing to lose
	stateAdopting = "adopting" // it lists the files as they were found, and Pebble has yet to open them
	stateCreated  = "created"
	freeLine      = "-"
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// controlEntry says that a file starts with length bytes that have the given checksum.
type controlEntry struct {
	name     string
	length   int64
	checksum uint32
}

// Write extends the entry over more of its file.
func (e *controlEntry) Write(p []byte) (int, error) {
	e.length, e.checksum = e.length+int64(len(p)), crc32.Update(e.checksum, castagnoli, p)
	return len(p), nil
}

func (e controlEntry) line() []byte {
	line := fmt.Appendf(make([]byte, 0, controlLineLen), controlLayout, e.name, e.length, e.checksum)
	return fmt.Appendf(line, " %08x\n", crc32.Checksum(line, castagnoli))
}

// controlList is the content of a control file.
type controlList struct {
	state   string
	entries []controlEntry
}

func (l *controlList) header() controlEntry {
	return controlEntry{name: l.state, length: int64(len(l.entries))}
}

func (l *controlList) find(name string) int {
	return slices.IndexFunc(l.entries, func(e controlEntry) bool { return e.name == name })
}

func (l *controlList) encode() []byte {
	text := l.header().line()
	for _, e := range l.entries {
		text = append(text, e.line()...)
	}
	return text
}

// decodeControl ignores what follows the lines that the header counts: a crash may have cut their growth short.
func decodeControl(text []byte) (list controlList, ok bool) {
	next := func() (e controlEntry, ok bool) {
		line := text[:min(controlLineLen, len(text))]
		text = text[len(line):]
		_, err := fmt.Sscanf(string(line), "%s %d %x", &e.name, &e.length, &e.checksum)
		return e, err == nil && bytes.Equal(line, e.line())
	}
	header, ok := next()
	list.state = header.name
	for ok && int64(len(list.entries)) < header.length {
		var e controlEntry
		e, ok = next()
		list.entries = append(list.entries, e)
	}
	return list, ok
}

// measureFile describes up to limit bytes of a file.
func measureFile(d directory, name string, limit int64) (controlEntry, error) {
	e := controlEntry{name: name}
	f, err := d.fs.Open(d.join(name))
	if err != nil {
		return e, err
	}
	_, err = io.Copy(&e, io.LimitReader(f, limit))
	return e, errors.Join(err, f.Close())
}

// control is the control file of an open store.
type control struct {
	dir  directory
	file vfs.File

	mu sync.Mutex
	controlList
	unsynced bool
}

func openControl(dir directory, list controlList) (*control, error) {
	file, err := dir.fs.OpenReadWrite(dir.join(controlFile), vfs.WriteCategoryUnspecified)
	if err != nil {
		return nil, err
	}
	// What an earlier process only wrote must be durable before this one acts on it.
	if err := file.SyncData(); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return &control{dir: dir, file: file, controlList: list}, nil
}

// putDurably replaces the lines from the given one, where the header is 0.
func (c *control) putDurably(number int, lines []byte) error {
	patient := patientFile{vital: true}
	err := patient.retry(func() error {
		_, err := c.file.WriteAt(lines, int64(number)*controlLineLen)
		return err
	})
	if err != nil {
		return err
	}
	return c.file.SyncData()
}

// note records that a file has been synced.
func (c *control) note(e controlEntry) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	i := c.find(e.name)
	if i < 0 {
		return c.add(e)
	}
	c.entries[i], c.unsynced = e, true
	if _, err := c.file.WriteAt(e.line(), int64(i+1)*controlLineLen); !errors.Is(err, syscall.ENOSPC) {
		return err
	}
	return nil // the line that is there still holds
}

func (c *control) add(e controlEntry) error {
	// Pebble makes a log's name durable before it writes there, but not a manifest's.
	if isManifest(e.name) {
		if err := c.dir.sync(); err != nil {
			return err
		}
	}
	if c.find(freeLine) < 0 {
		if err := c.grow(); err != nil {
			return err
		}
	}
	i := c.find(freeLine)
	c.entries[i] = e
	return c.putDurably(i+1, e.line())
}

func (c *control) grow() error {
	free := controlEntry{name: freeLine}
	if err := c.putDurably(len(c.entries)+1, bytes.Repeat(free.line(), controlGrowth)); err != nil {
		return err
	}
	c.entries = append(c.entries, slices.Repeat([]controlEntry{free}, controlGrowth)...)
	return c.putDurably(0, c.header().line())
}

// forget stops requiring the files that match.
func (c *control) forget(match func(name string) bool) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	changed := false
	for i, e := range c.entries {
		if e.name != freeLine && match(e.name) {
			c.entries[i], changed = controlEntry{name: freeLine}, true
		}
	}
	if !changed {
		return nil
	}
	return c.putDurably(0, c.encode())
}

// markCreated comes before the store's first write.
func (c *control) markCreated() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.state == stateCreated {
		return nil
	}
	c.state = stateCreated
	return c.putDurably(0, c.header().line())
}

// sync makes every entry durable, without holding up the commits that write more.
func (c *control) sync() error {
	c.mu.Lock()
	unsynced := c.unsynced
	c.unsynced = false
	c.mu.Unlock()
	if !unsynced {
		return nil
	}
	return c.file.SyncData()
}

func (c *control) close() error { return errors.Join(c.sync(), c.file.Close()) }
