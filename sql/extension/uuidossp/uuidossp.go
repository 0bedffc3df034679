// Package uuidossp is the extension uuid-ossp, which makes UUIDs of versions 1, 3, 4 and 5.
// It is not offered as API.
package uuidossp

import (
	"crypto/md5"
	"crypto/rand"
	"crypto/sha1"
	"encoding/binary"
	"hash"
	"sync"
	"time"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/extension"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

func init() {
	constant := func(name, text string) builtin.Function {
		id, err := types.UUID.ParseText([]byte(text), nil)
		return builtin.Scalar(name, types.UUID, builtin.PerRow(func(*builtin.Site, []vector.Value) (vector.Value, error) { return id, err })).NeverFails()
	}
	generator := func(name string, version byte, fill func() []byte) builtin.Function {
		return builtin.VolatileOf(name, types.UUID, func(*builtin.Site, []vector.Value) (vector.Value, error) {
			return stamped(fill(), version), nil
		}).WithoutMemory().NeverFails()
	}
	const namespace = "-9dad-11d1-80b4-00c04fd430c8" // from RFC 4122
	node := sync.OnceValue(randomNode)
	extension.Register(extension.Extension{
		OID: 9060, Name: "uuid-ossp", Version: "1.1", Comment: "UUIDs of versions 1, 3, 4 and 5",
		Functions: []builtin.Function{
			constant("uuid_nil", "00000000-0000-0000-0000-000000000000"),
			constant("uuid_ns_dns", "6ba7b810"+namespace), constant("uuid_ns_url", "6ba7b811"+namespace),
			constant("uuid_ns_oid", "6ba7b812"+namespace), constant("uuid_ns_x500", "6ba7b814"+namespace),
			generator("uuid_generate_v1", 1, func() []byte { return append(timestamp(), node()...) }),
			generator("uuid_generate_v1mc", 1, func() []byte { return append(timestamp(), randomNode()...) }),
			generator("uuid_generate_v4", 4, func() []byte { return random(16) }),
			fromName("uuid_generate_v3", 3, md5.New), fromName("uuid_generate_v5", 5, sha1.New),
		},
	})
}

func stamped(id []byte, version byte) vector.Value {
	id[6], id[8] = id[6]&0x0f|version<<4, id[8]&0x3f|0x80
	return vector.BytesValue(id[:16])
}

func random(n int) []byte {
	data := make([]byte, n)
	rand.Read(data)
	return data
}

// randomNode returns a clock sequence, and an address that is marked as no network card's.
func randomNode() []byte {
	node := random(8)
	node[2] |= 3
	return node
}

// clock has the time of the last UUID, which no later one repeats.
var clock struct {
	sync.Mutex
	ticks int64
}

// timestamp returns the first half of a UUID of version 1, which counts tenths of microseconds from 1582.
func timestamp() []byte {
	const unixEpoch = 0x01b21dd213814000
	clock.Lock()
	defer clock.Unlock()
	clock.ticks = max(clock.ticks+1, unixEpoch+time.Now().UnixNano()/100)
	order := binary.BigEndian
	return order.AppendUint16(order.AppendUint16(order.AppendUint32(nil, uint32(clock.ticks)), uint16(clock.ticks>>32)), uint16(clock.ticks>>48))
}

func fromName(name string, version byte, newHash func() hash.Hash) builtin.Function {
	return builtin.Scalar(name, types.UUID, builtin.MapPairs(func(namespace, text vector.Value) vector.Value {
		h := newHash()
		h.Write(namespace.Bytes)
		h.Write(text.Bytes)
		return stamped(h.Sum(nil), version)
	}), types.UUID, types.Text).NeverFails().WithCost(50)
}
