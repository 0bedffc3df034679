package explain

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"time"
)

func toJSON[T string | []string | []int64 | chromeTrace](value T) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // none of these types can fail
	return strings.TrimSpace(text.String())
}

// object keeps its properties in order, as a map would not.
func object(properties []property) string {
	var members []string
	for _, p := range properties {
		if p.text != "" {
			members = append(members, toJSON(p.label)+":"+cmp.Or(p.json, toJSON(p.text)))
		}
	}
	return "{" + strings.Join(members, ",") + "}"
}

func literal(label, value string) property { return property{label, value, value} }

// JSON returns the plan in the shape of PostgreSQL's FORMAT JSON.
func (p *Plan) JSON() (string, error) {
	top := append([]property{literal("Plan", p.stepJSON(p.root, ""))}, p.totals()...)
	var text bytes.Buffer
	err := json.Indent(&text, []byte("["+object(top)+"]"), "", "  ")
	return text.String(), err
}

func (p *Plan) stepJSON(s *step, relationship string) string {
	properties := []property{s.identity[0], {label: "Parent Relationship", text: relationship}, {label: "Subplan Name", text: s.subplan}}
	properties = append(properties, s.identity[1:]...)
	if p.Estimates {
		properties = append(properties, literal("Startup Cost", "0.00"), literal("Total Cost", fmt.Sprintf("%.2f", s.cost)),
			literal("Plan Rows", fmt.Sprintf("%.0f", s.rows)), count("Plan Width", int64(s.width)))
	}
	loops := max(1, s.actual.Loops)
	if p.Actual != nil && p.Timing {
		properties = append(properties,
			duration("Actual Startup Time", s.actual.Startup/time.Duration(loops)), duration("Actual Total Time", s.actual.Total/time.Duration(loops)))
	}
	if p.Actual != nil {
		properties = append(properties, count("Actual Rows", (s.actual.Rows+loops/2)/loops), count("Actual Loops", s.actual.Loops))
	}
	var inputs []string
	for i, input := range s.inputs {
		relationship := [...]string{"Outer", "Inner"}[min(i, 1)]
		if input.subplan != "" {
			relationship = "SubPlan"
		} else if strings.HasSuffix(s.title, "Append") {
			relationship = "Member"
		}
		inputs = append(inputs, p.stepJSON(input, relationship))
	}
	properties = append(properties, s.details...)
	if inputs != nil {
		properties = append(properties, literal("Plans", "["+strings.Join(inputs, ",")+"]"))
	}
	return object(properties)
}
