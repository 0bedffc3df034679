package largeobject

import (
	"io"
	"slices"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/txn"
)

// The bits of the mode that an object is opened in.
const (
	ModeWrite = 0x20000
	ModeRead  = 0x40000
)

// Descriptor is an open object. It lasts until its transaction ends, or rolls back to before it.
type Descriptor struct {
	store  *Store
	Number int
	loid   types.OID
	offset int64
	// view is nil if it was opened for writing. Otherwise it reads the object as that was when it was opened.
	view *txn.Snapshot
}

// Open checks the privileges that a mode needs. Writing includes reading.
func (s *Store) Open(loid types.OID, mode int64) (*Descriptor, error) {
	d := &Descriptor{store: s, loid: loid, Number: slices.Index(s.descriptors, nil)}
	switch {
	case mode&(ModeRead|ModeWrite) == 0:
		return nil, pgerr.New(pgerr.InvalidParameterValue, "invalid flags for opening a large object: %d", mode)
	case mode&ModeWrite == 0:
		d.view = s.host.NewSnapshot()
	}
	if d.Number < 0 {
		d.Number, s.descriptors = len(s.descriptors), append(s.descriptors, nil)
	}
	s.descriptors[d.Number] = d
	s.host.Txn().OnRollback(d.Close)
	o, err := s.find(loid, d.view, "")
	if err == nil {
		err = s.host.Names().Check(o, catalog.Select)
	}
	if err == nil && d.view == nil {
		err = s.host.Names().Check(o, catalog.Update)
	}
	return d, err
}

// Descriptor finds an open one.
func (s *Store) Descriptor(number int64) (*Descriptor, error) {
	if number < 0 || number >= int64(len(s.descriptors)) || s.descriptors[number] == nil {
		return nil, pgerr.New(pgerr.UndefinedObject, "invalid large-object descriptor: %d", number)
	}
	return s.descriptors[number], nil
}

// CloseAll comes before a commit or a prepare.
func (s *Store) CloseAll() {
	for _, d := range s.descriptors {
		if d != nil {
			d.Close()
		}
	}
	s.descriptors = nil
}

// Close may be called again, even by whoever rolls back the prepared transaction.
func (d *Descriptor) Close() {
	if d.store == nil {
		return
	} else if d.view != nil {
		d.view.Release()
	}
	d.store.descriptors[d.Number], d.store = nil, nil
}

// Tell returns the position.
func (d *Descriptor) Tell() int64 { return d.offset }

// MoveTo sets the position, which may be past the end. whence is as for io.Seeker.
func (d *Descriptor) MoveTo(offset, whence int64) error {
	switch whence {
	case io.SeekStart:
	case io.SeekCurrent:
		offset += d.offset
	case io.SeekEnd:
		size, err := d.size()
		if err != nil {
			return err
		}
		offset += size
	default:
		return pgerr.New(pgerr.InvalidParameterValue, "invalid whence setting: %d", whence)
	}
	if offset < 0 || offset > maxBytes {
		return pgerr.New(pgerr.InvalidParameterValue, "invalid large object seek target: %d", offset)
	}
	d.offset = offset
	return nil
}

func (d *Descriptor) size() (size int64, err error) {
	const last = "SELECT pageno, length(data) FROM " + pages + ofObject + " ORDER BY dbid DESC, loid DESC, pageno DESC LIMIT 1"
	_, err = d.store.run(last, d.loid, d.view, func(row []vector.Value) error {
		size = row[0].Word*pageBytes + row[1].Word
		return nil
	})
	return size, err
}

// Read returns up to n bytes.
func (d *Descriptor) Read(n int64) ([]byte, error) {
	size, err := d.size()
	if n = min(n, size-d.offset); n <= 0 || err != nil {
		return nil, err
	} else if n > vector.MaxBytes {
		return nil, pgerr.New(pgerr.ProgramLimitExceeded, "large object read request is too large")
	} else if err := d.store.host.Reserve(n); err != nil {
		return nil, err
	}
	data, first := make([]byte, n), d.offset
	d.offset += n
	const read = "SELECT pageno, data FROM " + pages + ofObject + " AND pageno BETWEEN $3 AND $4"
	_, err = d.store.run(read, d.loid, d.view, func(row []vector.Value) error {
		at, page := row[0].Word*pageBytes-first, row[1].Bytes
		copy(data[max(at, 0):], page[min(max(-at, 0), int64(len(page))):])
		return nil
	}, vector.IntValue(first/pageBytes), vector.IntValue((first+n-1)/pageBytes))
	return data, err
}

func (d *Descriptor) lockToWrite() error {
	if d.view != nil {
		return pgerr.New(pgerr.ObjectNotInPrerequisiteState, "large object descriptor %d was not opened for writing", d.Number)
	}
	_, err := d.store.find(d.loid, nil, " FOR UPDATE")
	return err
}

// page returns one, padded with zeros to a length.
func (d *Descriptor) page(number, atLeast int64) (page []byte, err error) {
	_, err = d.store.run("SELECT data FROM "+pages+ofObject+" AND pageno = $3", d.loid, nil, func(row []vector.Value) error {
		page = slices.Clone(row[0].Bytes)
		return nil
	}, vector.IntValue(number))
	return append(page, make([]byte, max(0, atLeast-int64(len(page))))...), err
}

func (d *Descriptor) putPage(number int64, page []byte) error {
	const put = "INSERT INTO " + pages + " VALUES ($1, $2, $3, $4) ON CONFLICT (dbid, loid, pageno) DO UPDATE SET data = excluded.data"
	return d.store.write(put, d.loid, vector.IntValue(number), vector.BytesValue(page))
}

// Write overwrites or extends the object.
func (d *Descriptor) Write(data []byte) error {
	err := d.lockToWrite()
	if err == nil && d.offset+int64(len(data)) > maxBytes {
		return pgerr.New(pgerr.InvalidParameterValue, "invalid large object write request size: %d", len(data))
	}
	for len(data) > 0 && err == nil {
		number, at := d.offset/pageBytes, d.offset%pageBytes
		n := min(pageBytes-at, int64(len(data)))
		page := data[:n]
		if n < pageBytes {
			if page, err = d.page(number, at+n); err != nil {
				return err
			}
			copy(page[at:], data[:n])
		}
		err = d.putPage(number, page)
		data, d.offset = data[n:], d.offset+n
	}
	return err
}

// Truncate cuts or extends the object to a size.
func (d *Descriptor) Truncate(size int64) error {
	if err := d.lockToWrite(); err != nil {
		return err
	} else if size < 0 || size > maxBytes {
		return pgerr.New(pgerr.InvalidParameterValue, "invalid large object truncation target: %d", size)
	}
	number, length := size/pageBytes, size%pageBytes
	page, err := d.page(number, length)
	if err == nil {
		err = d.putPage(number, page[:length])
	}
	if err != nil {
		return err
	}
	return d.store.write("DELETE FROM "+pages+ofObject+" AND pageno > $3", d.loid, vector.IntValue(number))
}
