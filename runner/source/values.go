package source

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strconv"
	"strings"
)

// Values gives each :name placeholder its value: anything that database/sql
// takes as an argument, or a [json.Number], which keeps all its digits.
//
//	source.Values{"limit": 10, "date": date}.With(params)
type Values map[string]any

// With adds those of the params whose names are still free, and returns v.
func (v Values) With(params map[string]string) Values {
	for name, value := range params {
		if _, taken := v[name]; !taken {
			v[name] = value
		}
	}
	return v
}

// bind turns :name placeholders into the driver's own, and lists their values.
func bind(query string, values Values, mysql bool) (string, []any, error) {
	found, err := scan(query, mysql)
	if err != nil {
		return "", nil, err
	}
	var text strings.Builder
	args := make([]any, len(found))
	done := 0
	for i, p := range found {
		value, ok := values[p.name]
		if !ok {
			return "", nil, values.lacks(p.name)
		}
		marker := "?"
		if !mysql {
			// Unnumbered, each statement of a script would start again at the first value.
			marker += strconv.Itoa(i + 1)
		}
		if n, ok := value.(json.Number); ok {
			marker, value = bindNumber(marker, n.String(), mysql)
		}
		text.WriteString(query[done:p.start])
		text.WriteString(marker)
		args[i], done = value, p.end
	}
	text.WriteString(query[done:])
	return text.String(), args, nil
}

func (v Values) lacks(name string) error {
	if len(v) == 0 {
		return fmt.Errorf(":%s has no value", name)
	}
	return fmt.Errorf(":%s has no value; there are :%s", name, strings.Join(slices.Sorted(maps.Keys(v)), ", :"))
}

// The size of MySQL's largest DECIMAL.
const maxDigits, maxScale = 65, 30

// bindNumber picks the first form that loses no digit: an integer, a DECIMAL, a
// float, and else text.
func bindNumber(marker, number string, mysql bool) (string, any) {
	if n, err := strconv.ParseInt(number, 10, 64); err == nil {
		return marker, n
	}
	whole, fraction, _ := strings.Cut(number, ".")
	if mysql && !strings.ContainsAny(number, "eE") && len(whole)+len(fraction) <= maxDigits && len(fraction) <= maxScale {
		// MySQL would compare and add a bare string as a double.
		return fmt.Sprintf(" CAST(%s AS DECIMAL(%d,%d))", marker, maxDigits, len(fraction)), number
	}
	if f, err := strconv.ParseFloat(number, 64); err == nil && sameNumber(number, strconv.FormatFloat(f, 'g', -1, 64)) {
		return marker, f
	}
	return marker, number
}

func sameNumber(a, b string) bool {
	x, okX := new(big.Rat).SetString(a)
	y, okY := new(big.Rat).SetString(b)
	return okX && okY && x.Cmp(y) == 0
}
