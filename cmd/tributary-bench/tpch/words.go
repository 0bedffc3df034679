package tpch

import (
	"math/rand/v2"
	"strings"
	"sync"
)

var (
	regions = []string{"AFRICA", "AMERICA", "ASIA", "EUROPE", "MIDDLE EAST"}
	nations = []struct {
		name   string
		region int
	}{
		{"ALGERIA", 0}, {"ARGENTINA", 1}, {"BRAZIL", 1}, {"CANADA", 1}, {"EGYPT", 4}, {"ETHIOPIA", 0}, {"FRANCE", 3},
		{"GERMANY", 3}, {"INDIA", 2}, {"INDONESIA", 2}, {"IRAN", 4}, {"IRAQ", 4}, {"JAPAN", 2}, {"JORDAN", 4}, {"KENYA", 0},
		{"MOROCCO", 0}, {"MOZAMBIQUE", 0}, {"PERU", 1}, {"CHINA", 2}, {"ROMANIA", 3}, {"SAUDI ARABIA", 4}, {"VIETNAM", 2},
		{"RUSSIA", 3}, {"UNITED KINGDOM", 3}, {"UNITED STATES", 1},
	}
	segments     = []string{"AUTOMOBILE", "BUILDING", "FURNITURE", "MACHINERY", "HOUSEHOLD"}
	priorities   = []string{"1-URGENT", "2-HIGH", "3-MEDIUM", "4-NOT SPECIFIED", "5-LOW"}
	instructions = []string{"DELIVER IN PERSON", "COLLECT COD", "NONE", "TAKE BACK RETURN"}
	shipModes    = []string{"REG AIR", "AIR", "RAIL", "SHIP", "TRUCK", "MAIL", "FOB"}
	partTypes    = phrases("STANDARD SMALL MEDIUM LARGE ECONOMY PROMO",
		"ANODIZED BURNISHED PLATED POLISHED BRUSHED", "TIN NICKEL BRASS STEEL COPPER")
	containers = phrases("SM LG MED JUMBO WRAP", "CASE BOX BAG JAR PKG PACK CAN DRUM")
	colors     = strings.Fields(`almond antique aquamarine azure beige bisque black blanched blue blush brown burlywood
		burnished chartreuse chiffon chocolate coral cornflower cornsilk cream cyan dark deep dim dodger drab firebrick floral
		forest frosted gainsboro ghost goldenrod green grey honeydew hot indian ivory khaki lace lavender lawn lemon light lime
		linen magenta maroon medium metallic midnight mint misty moccasin navajo navy olive orange orchid pale papaya peach peru
		pink plum powder puff purple red rose rosy royal saddle salmon sandy seashell sienna sky slate smoke snow spring steel
		tan thistle tomato turquoise violet wheat white yellow`)

	// With this many words, about one order in a hundred has "special" and then "requests" in its comment.
	commentWords = strings.Fields(`special requests pending unusual express regular final ironic even bold silent packages
		accounts deposits foxes ideas theodolites instructions dependencies excuses platelets asymptotes sleep. wake cajole
		haggle. nag use boost; furiously slyly carefully blithely quickly fluffily about above the`)
)

// phrases returns each way to take one word from every list.
func phrases(lists ...string) (all []string) {
	if len(lists) == 1 {
		return strings.Fields(lists[0])
	}
	for _, first := range strings.Fields(lists[0]) {
		for _, rest := range phrases(lists[1:]...) {
			all = append(all, first+" "+rest)
		}
	}
	return all
}

// prose is the long text that comments are cut from. It needs no quoting in CSV.
var prose = sync.OnceValue(func() string {
	var text strings.Builder
	for random := rand.NewPCG(0, 0); text.Len() < 16<<20; {
		text.WriteString(commentWords[random.Uint64()%uint64(len(commentWords))])
		text.WriteByte(' ')
	}
	return text.String()
})
