package storage

import (
	"bytes"
	"testing"

	"github.com/tributarydb/tributary/storage/internal/storagetest"
)

// FuzzDecision holds that a decision that is accepted encodes as it was.
func FuzzDecision(f *testing.F) {
	f.Add([]byte("\x00\x00\x00\x01\x00\x00\x00\x02\x00\x00\x00\x03ann"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if participants, err := readParticipants(data); !storagetest.Refused(t, err) {
			var again []byte
			for _, p := range participants {
				again = appendParticipant(again, p)
			}
			if !bytes.Equal(again, data) {
				t.Errorf("the decision became %x", again)
			}
		}
	})
}
