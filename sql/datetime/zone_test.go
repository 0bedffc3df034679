package datetime

import "testing"

func TestSurveyHasBothSidesOfEachChange(t *testing.T) {
	zone, _ := LoadZone("Europe/Paris")
	readings, changes := zone.Survey(), 0
	for i := 1; i < len(readings); i++ {
		if before, after := readings[i-1], readings[i]; before.Offset != after.Offset {
			if changes++; after.Instant != before.Instant+1 {
				t.Errorf("the offset changes somewhere between %v and %v", before, after)
			}
		}
	}
	if changes < 250 || len(readings) > 10000 {
		t.Errorf("%d readings show %d changes", len(readings), changes)
	}
}
