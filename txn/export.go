package txn

import "slices"

// Export is a view of local storage that other transactions may adopt. It says nothing of other servers.
type Export struct {
	manager      *Manager
	ts           Timestamp
	serializable bool
	// began and pinned are those of a serializable exporter.
	began, pinned Moment
}

// Export keeps the view of the command in hand alive until Release.
func (t *Txn) Export() *Export {
	e := &Export{manager: t.manager, ts: t.viewTimestamp()}
	if e.ts == Latest {
		e.ts = t.manager.pin()
	} else {
		t.manager.pinAgain(e.ts)
	}
	if t.serial != nil {
		e.serializable, e.began, e.pinned = true, t.serial.began, t.serial.pinned
	}
	return e
}

// Serializable reports whether the exporter is.
func (e *Export) Serializable() bool { return e.serializable }

// Release ends the export. Those who have imported it keep its view.
func (e *Export) Release() { e.manager.unpin(e.ts) }

// Import gives an export's view to a transaction above READ COMMITTED that has no snapshot yet.
// The export must not be released meanwhile.
func (t *Txn) Import(e *Export) {
	t.manager.pinAgain(e.ts)
	t.readTS, t.imported = e.ts, true
	t.cut = &Cut{manager: t.manager}
	t.cut.Taking(Here)
	if t.Isolation == Serializable {
		t.beginSerial()
		t.manager.order.mu.Lock()
		defer t.manager.order.mu.Unlock()
		t.serial.began, t.serial.pinned = e.began, e.pinned
	}
}

// ImportServer notes that the transaction also has the exporter's snapshot of a server.
func (t *Txn) ImportServer(server Place) {
	t.cut.Taking(server)
	t.importedOn = append(t.importedOn, server)
}

// Imported reports whether the transaction has another's view, with which no new snapshot of a server is sure to agree.
func (t *Txn) Imported() bool { return t.imported }

// HasImported reports whether that view includes a place.
func (t *Txn) HasImported(place Place) bool {
	return place == Here || slices.Contains(t.importedOn, place)
}
