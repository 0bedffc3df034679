package types

import (
	"encoding/json"
)

// storedType is a Type in the stored catalog.
type storedType struct {
	OID OID
	Mod int32
}

// MarshalJSON writes the type's OID and modifier.
func (t Type) MarshalJSON() ([]byte, error) { return json.Marshal(storedType{t.ID(), t.Mod}) }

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
	return nil
}
