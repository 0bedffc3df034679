package types

import (
	"encoding/json"
)

// storedType is a Type in the stored catalog.
type storedType struct {
	OID       OID
	Mod       int32
	Collation *collationKey `json:",omitempty"`
}

// MarshalJSON writes the type's OID, modifier and collation.
func (t Type) MarshalJSON() ([]byte, error) {
	stored := storedType{OID: t.ID(), Mod: t.Mod}
	if t.Collation != nil {
		stored.Collation = &t.Collation.collationKey
	}
	return json.Marshal(stored)
}

// UnmarshalJSON reads what MarshalJSON wrote. A user-defined type has only its OID, until a catalog links it.
func (t *Type) UnmarshalJSON(data []byte) error {
	var stored storedType
	if err := json.Unmarshal(data, &stored); err != nil {
		return err
	}
	found, ok := ByOID(stored.OID)
	if !ok {
		found.Def = &Def{OID: stored.OID, user: true}
	}
	*t = found.WithMod(stored.Mod)
	if c := stored.Collation; c != nil {
		t.Collation = NewCollation(c.OID, c.Locale)
	}
	return nil
}
