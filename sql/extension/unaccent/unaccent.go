// Package unaccent is the extension unaccent, which takes the marks off letters, and spells ligatures and typographic signs in ASCII.
// It is not offered as API.
package unaccent

import (
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/extension"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/quote"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

func init() {
	text := types.Text
	extension.Register(extension.Extension{
		OID: 9050, Name: "unaccent", Version: "1.1", Comment: "text without its accents", Filter: Append,
		Functions: []builtin.Function{
			builtin.Scalar("unaccent", text, builtin.MapBytes(Append), text).WithVolatility(builtin.Stable).NeverFails().WithCost(10),
			builtin.Scalar("unaccent", text, builtin.TextInto(byDictionary), text, text).WithVolatility(builtin.Stable).WithCost(10),
			builtin.Scalar("unaccent", text, builtin.TextInto(byDictionary), types.Regdictionary, text).WithVolatility(builtin.Stable).WithCost(10),
		},
	})
}

// byDictionary takes a text search dictionary, or its name. Text that it makes no lexeme of stays as it is.
func byDictionary(dst []byte, site *builtin.Site, args []vector.Value) ([]byte, error) {
	if site.Args[0].Is(types.Text) { // the name is not looked up, since an index's keys have no search path
		if parts, ok := quote.SplitName(args[0].Text()); !ok || len(parts) == 0 || parts[len(parts)-1] != "unaccent" {
			return nil, pgerr.New(pgerr.UndefinedObject, `text search dictionary "%s" does not exist`, args[0].Bytes)
		}
		return Append(dst, args[1].Bytes), nil
	}
	lexemes, err := extension.Borrow(site, builtin.Named("ts_lexize"), types.Regdictionary, types.Text)(args...)
	if err != nil || lexemes.Null {
		return append(dst, args[1].Bytes...), err
	}
	for lexeme := range types.Elements(lexemes) {
		return append(dst, lexeme.Bytes...), nil
	}
	return append(dst, args[1].Bytes...), nil
}

// Append appends text without its accents.
func Append(dst, text []byte) []byte {
	for _, r := range string(text) {
		if r < utf8.RuneSelf {
			dst = append(dst, byte(r))
		} else if plain, found := replacements()[r]; found {
			dst = append(dst, plain...)
		} else {
			dst = utf8.AppendRune(dst, r)
		}
	}
	return dst
}

// spellings has the characters that Unicode does not take apart. Each word is some of them, and then what stands for each.
const spellings = `
	ȺᴀA ƁƂɃʙᴃB ƇȻᴄꞒC ÐĐƉƊƋᴅᴆꝹD ƐɆᴇE ƑꜰꝻF ƓǤɢʛꞠG ĦʜⱧꞪH ƖƗɪᵻI ɈᴊJ ƘᴋⱩꝀꝂꝄꞢK ĿŁȽʟᴌⱠⱢꝆꝈL ᴍⱮM ŊƝɴꞐꞤN ØᴏꝊꝌO ƤᴘⱣꝐꝒꝔ℘P ꝖꝘQ
	ɌʀⱤꝶꞦR ⱾꜱꞨS ŦƬƮȾᴛꞆT ɄᴜᵾU ƲᴠỼꝞV ᴡⱲW ƳɎʏỾY ƵȤᴢⱫⱿZ
	ᶏẚⱥa ƀƃɓᵬᶀb ƈȼɕꞓc ðđƌȡɖɗᵭᶁᶑꝱꝺd ɇɛᶒᶓⱸe ƒᵮᶂꝼf ǥɠɡᶃꞡg ħɦɧⱨh ıɨᶖi ȷɉɟʝj ƙᶄⱪꝁꝃꝅꞣk ŀłƚȴɫɬɭᶅⱡꝇꝉꝲl ɱᵯᶆꝳm
	ŋƞȵɲɳᵰᶇꝴꞑꞥn øⱺꝋꝍo ƥᵱᵽᶈꝑꝓꝕp ĸʠꝗꝙq ɍɼɽɾᵲᵳᶉꝵꞧr ȿʂᵴᶊẜẝꞩs ŧƫƭȶʈᵵⱦꝷꞇt ʉᶙu ʋᶌỽⱱⱴꝟv ⱳw ᶍℌx ƴɏỿy ƶȥɀʐʑᵶᶎⱬz
	ÆᴁAE æae ŒɶOE œoe ÞꝤꝦTH þᵺꝥꝧth ẞSS ßss ƕhv ƢOI ƣoi ȸdb ȹqp ʣʥdz ʦts ʪls ʫlz ᵫue ỺLL ỻll ŉ'n
	ꜲAA ꜳaa ꜴAO ꜵao ꜶAU ꜷau ꜸꜺAV ꜹꜻav ꜼAY ꜽay ꝎOO ꝏoo ꝠVY ꝡvy
	ʹʻʼʽˈ‘’‛′' ʺ“”‟″〝〞" ‚、, „,, ˂‹〈< ˃›〉> «≪《<< »≫》>> ˗‐‒–—―−- ¡! ¿? ×⁎* ÷⁄∕/ ∖\ ∣| ‖∥|| ˄ˆ^ ː: ˖+ ˜~ 。. 〇0
	⁅〔〘〚[ ⁆〕〙〛] ⦅(( ⦆)) ©(C) ®(R) ℗(P) ±+/- ℞Rx ₠CE ₢Cr ₣Fr. ₤L. ₧Pts ₹Rs ₺TL ￩<- ￫-> ㏗pH
	` + "\u00ad- ˋ`"

var (
	marks = &unicode.RangeTable{R16: []unicode.Range16{{Lo: 0x300, Hi: 0x362, Stride: 1}, {Lo: 0x20dd, Hi: 0x20e0, Stride: 1}, {Lo: 0x20e2, Hi: 0x20e4, Stride: 1}}}
	// composed has the blocks of Latin and Greek letters with marks, and the Cyrillic letter that is often written without its own.
	composed = [][2]rune{{0xc0, 0x233}, {0x386, 0x3ce}, {'Ё', 'Ё'}, {'ё', 'ё'}, {0x1e00, 0x1ffc}}
	// compatible has those of ligatures, fractions, numerals, units and wide forms, which are replaced if they come apart into ASCII.
	compatible = [][2]rune{
		{0xbc, 0xbe}, {0x132, 0x1cc}, {0x1f1, 0x1f3}, {0x2011, 0x2011}, {0x2024, 0x2026}, {0x203c, 0x203c}, {0x2047, 0x2049}, {0x2100, 0x211f}, {0x2121, 0x2121},
		{0x2124, 0x2128}, {0x212c, 0x2189}, {0x2474, 0x24b5}, {0x2a74, 0x2a76}, {0x3371, 0x3377}, {0x337a, 0x3394}, {0x3399, 0x339e},
		{0x33a7, 0x33df}, {0xfb00, 0xfb06}, {0xfe10, 0xfe32}, {0xfe35, 0xfe48}, {0xfe50, 0xfe6b}, {0xff01, 0xff64}, {0x1f100, 0x1f129},
	}
)

func isASCII(text string) bool { return utf8.RuneCountInString(text) == len(text) }

var replacements = sync.OnceValue(func() map[rune]string {
	all := map[rune]string{}
	for word := range strings.FieldsSeq(spellings) {
		plain := strings.TrimLeftFunc(word, func(r rune) bool { return r >= utf8.RuneSelf })
		for _, r := range strings.TrimSuffix(word, plain) {
			all[r] = plain
		}
	}
	for r := rune(marks.R16[0].Lo); r <= rune(marks.R16[len(marks.R16)-1].Hi); r++ {
		if unicode.Is(marks, r) {
			all[r] = ""
		}
	}
	all['℃'], all['℉'] = "°C", "°F"
	for _, block := range compatible {
		for r := block[0]; r <= block[1]; r++ {
			var plain strings.Builder
			for _, part := range norm.NFKD.String(string(r)) {
				if known, found := all[part]; found {
					plain.WriteString(known)
				} else {
					plain.WriteRune(part)
				}
			}
			if _, listed := all[r]; !listed && isASCII(plain.String()) {
				all[r] = plain.String()
			}
		}
	}
	for _, block := range composed {
		for r := block[0]; r <= block[1]; r++ {
			parts := []rune(norm.NFD.String(string(r)))
			if base := parts[0]; len(parts) > 1 && unicode.IsLetter(base) && (base < utf8.RuneSelf || !unicode.Is(unicode.Latin, base)) {
				all[r] = string(base)
			}
		}
	}
	return all
})
