package largeobject

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/storage"
	"github.com/tributarydb/tributary/txn"
)

// Host is the connection that uses large objects.
type Host interface {
	Names() catalog.Resolver
	Txn() *txn.Txn
	Store() *storage.Store
	NewSnapshot() *txn.Snapshot
	Reserve(bytes int64) error
	RefuseIfReadOnly(what string) error
	// PinRole keeps a role from being dropped until the transaction ends.
	PinRole(types.OID) error
	// RunOwn runs a statement of the server's own, as a superuser and with only pg_catalog in its path.
	// It reads through view, unless that is nil. A row lasts until visit, which may be nil, returns.
	RunOwn(sql string, view *txn.Snapshot, visit func(row []vector.Value) error, params ...vector.Value) (count int64, err error)
}

// Store is one connection's access to them.
type Store struct {
	host Host
	// descriptors is indexed by their numbers. A closed one is nil.
	descriptors []*Descriptor
}

// New returns that of a connection.
func New(host Host) Store { return Store{host: host} }

// ofObject is the condition on the two parameters that run supplies.
const ofObject = " WHERE dbid = $1 AND loid = $2"

// run gives a statement the database and an object as its first parameters.
func (s *Store) run(sql string, loid types.OID, view *txn.Snapshot, visit func([]vector.Value) error, params ...vector.Value) (int64, error) {
	return s.host.RunOwn(sql, view, visit, append([]vector.Value{oidValue(s.host.Names().Database), oidValue(loid)}, params...)...)
}

func (s *Store) write(sql string, loid types.OID, params ...vector.Value) error {
	_, err := s.run(sql, loid, nil, nil, params...)
	return err
}

// runLatest sees every commit so far, whatever the isolation level.
func (s *Store) runLatest(sql string, visit func([]vector.Value) error, params ...vector.Value) error {
	latest := s.host.Txn().LatestSnapshot()
	defer latest.Release()
	_, err := s.host.RunOwn(sql, latest, visit, params...)
	return err
}

func oidValue(oid types.OID) vector.Value { return vector.IntValue(int64(oid)) }

// DecodeACL reads the stored form of an object's grants.
func DecodeACL(stored vector.Value) (acl catalog.ACL, err error) {
	if !stored.Null && json.Unmarshal(stored.Bytes, &acl) != nil {
		return nil, pgerr.New(pgerr.InvalidParameterValue, "invalid privileges of a large object")
	}
	return acl, nil
}

func (s *Store) find(loid types.OID, view *txn.Snapshot, locking string) (*catalog.LargeObject, error) {
	o := &catalog.LargeObject{Number: loid}
	o.Name = fmt.Sprint(loid)
	found, err := s.run("SELECT owner, acl FROM "+objects+ofObject+locking, loid, view, func(row []vector.Value) (err error) {
		o.Owner = types.OID(row[0].Word)
		if o.ACL, err = DecodeACL(row[1]); o.ACL == nil {
			o.ACL = catalog.OnLargeObject.Initial(o.Owner)
		}
		return err
	})
	if found == 0 && err == nil {
		err = pgerr.New(pgerr.UndefinedObject, "large object %d does not exist", loid)
	}
	return o, err
}

// Lock finds an object, and keeps out other changes to it. permit is asked before any wait, and again after it.
func (s *Store) Lock(loid types.OID, permit func(catalog.Object) error) (o *catalog.LargeObject, err error) {
	for _, locking := range []string{"", " FOR UPDATE"} {
		if o, err = s.find(loid, nil, locking); err == nil {
			err = permit(o)
		}
		if err != nil {
			return nil, err
		}
	}
	return o, nil
}

// MustOwn is a permit for Lock.
func (s *Store) MustOwn(o catalog.Object) error {
	if !s.host.Names().Owns(o) {
		return pgerr.New(pgerr.InsufficientPrivilege, "must be owner of large object %s", o.Head().Name)
	}
	return nil
}

// Save stores the owner and the grants of an object that has been locked.
func (s *Store) Save(o *catalog.LargeObject) (err error) {
	roles, acl := []types.OID{o.Owner}, vector.Null
	for _, g := range o.ACL {
		roles = append(roles, g.Grantee, g.Grantor)
	}
	if !slices.Equal(o.ACL, catalog.OnLargeObject.Initial(o.Owner)) {
		acl = vector.Value{}
		if acl.Bytes, err = json.Marshal(append(catalog.ACL{}, o.ACL...)); err != nil {
			return err
		}
	}
	var listed []vector.Value
	for _, role := range slices.Compact(slices.Sorted(slices.Values(roles))) {
		listed = append(listed, oidValue(role))
	}
	return s.write("UPDATE "+objects+" SET owner = $3, acl = $4, roles = $5"+ofObject, o.Number, oidValue(o.Owner), acl, types.List(listed).Value())
}

// Create makes an empty object. It picks the number if that is 0.
func (s *Store) Create(loid types.OID) (types.OID, error) {
	owner := s.host.Names().Role
	if err := s.host.PinRole(owner); err != nil {
		return 0, err
	}
	for {
		number := loid
		if loid == 0 {
			number = types.OID(s.host.Store().NewID())
		}
		const insert = "INSERT INTO " + objects + " VALUES ($1, $2, $3::oid, NULL, ARRAY[$3::oid]) ON CONFLICT DO NOTHING"
		if added, err := s.run(insert, number, nil, nil, oidValue(owner)); added > 0 || err != nil {
			return number, err
		} else if loid != 0 {
			return 0, pgerr.New(pgerr.UniqueViolation, `duplicate key value violates unique constraint "pg_largeobject_metadata_oid_index"`).
				WithDetail("Key (oid)=(%d) already exists.", loid)
		}
	}
}

// Unlink deletes an object, and closes its descriptors.
func (s *Store) Unlink(loid types.OID) error {
	if _, err := s.Lock(loid, s.MustOwn); err != nil {
		return err
	}
	for _, d := range s.descriptors {
		if d != nil && d.loid == loid {
			d.Close()
		}
	}
	if err := s.write("DELETE FROM "+objects+ofObject, loid); err != nil {
		return err
	}
	// A page that the transaction cannot see must not be left for the next object with this number.
	return s.runLatest("DELETE FROM "+pages+ofObject, nil, oidValue(s.host.Names().Database), oidValue(loid))
}

// DropDatabase deletes those of a database that no one is connected to.
func (s *Store) DropDatabase(database types.OID) error {
	if err := s.runLatest("DELETE FROM "+objects+" WHERE dbid = $1", nil, oidValue(database)); err != nil {
		return err
	}
	return s.runLatest("DELETE FROM "+pages+" WHERE dbid = $1", nil, oidValue(database))
}

// Involving visits the objects, of all databases, that a role owns or has a part in the grants on.
func (s *Store) Involving(role types.OID, visit func(database, loid types.OID)) error {
	return s.runLatest("SELECT dbid, loid FROM "+objects+" WHERE $1::oid = ANY (roles)", func(row []vector.Value) error {
		visit(types.OID(row[0].Word), types.OID(row[1].Word))
		return nil
	}, oidValue(role))
}
