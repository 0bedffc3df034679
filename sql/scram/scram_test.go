package scram

import (
	"errors"
	"testing"
)

func TestExchangeRefusesWhatIsMalformedOrDowngraded(t *testing.T) {
	for _, c := range []struct {
		mechanism, first string
		want             error
	}{
		{Mechanism, "n,,n=,r=abc", nil}, {BoundMechanism, "p=tls-server-end-point,,n=,r=abc", nil},
		{Mechanism, "", ErrMalformed}, {Mechanism, "n,,n=,r=", ErrMalformed}, {Mechanism, "n,a=other,n=,r=abc", ErrMalformed},
		{"PLAIN", "n,,n=,r=abc", ErrMalformed}, {BoundMechanism, "n,,n=,r=abc", ErrMalformed}, {Mechanism, "y,,n=,r=abc", ErrBinding},
	} {
		x := Exchange{Verifier: NewVerifier("pw"), Binding: []byte("hash")}
		if _, err := x.Challenge(c.mechanism, c.first); !errors.Is(err, c.want) {
			t.Errorf("%+v: got %v", c, err)
		} else if err != nil {
			continue
		}
		channel, proof := "c="+encode([]byte(x.channel)), ",p="+encode(make([]byte, 32))
		for final, want := range map[string]error{
			"": ErrMalformed, channel + ",r=abc" + proof: ErrMalformed, "c=eA==,r=" + x.nonce + proof: ErrBinding, channel + ",r=" + x.nonce + proof: ErrRefused,
		} {
			if _, err := x.Verify(final); !errors.Is(err, want) {
				t.Errorf("%q: got %v, want %v", final, err, want)
			}
		}
	}
}

// The answers are those with which libpq logs in.
func TestPrepare(t *testing.T) {
	for password, want := range map[string]string{
		"plain\t": "plain\t", "a\u200Bb": "a b", "a\u00A0b": "a b", "a\u00ADb": "ab", "\u00AD": "\u00AD", "e\u0301\u2168": "\u00E9IX",
		"\u00A0\x07": "\u00A0\x07", "\u0627\u00A01": "\u0627\u00A01", "a\u0340": "a\u0340", "\U0001F100": "\U0001F100",
	} {
		if got := Prepare(password); got != want {
			t.Errorf("%+q: got %+q, want %+q", password, got, want)
		}
	}
}
