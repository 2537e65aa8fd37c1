package inspect

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/drivel-go/drivel/internal/method/nearcopy"
)

// pageOf names the file with the matches of a row, and of those around it.
func pageOf(row int64, isOther bool) int64 {
	const rowsEach = 1 << 16
	page := row / rowsEach * 2
	if isOther {
		page++
	}
	return page
}

func pageFile(page int64) string { return fmt.Sprint("matched/", page) }

// Matched is what MatchesFile holds.
type Matched struct {
	// Pages are those that have any matches.
	Pages []int64
	// Others are the other dataset's rows that were compared, and SharedOthers those with a near-copy in this one. The rest are empty or unreadable.
	Others, SharedOthers, UnusableOthers int64
}

// Matches reads what Match has left. It is quickest for rows in order.
type Matches struct {
	Params
	all Matched
	// held is the page that was last read.
	isListed bool
	page     int64
	held     []nearcopy.Matches
}

func (m *Matches) of(ctx context.Context, row int64, isOther bool) (nearcopy.Matches, error) {
	none := nearcopy.Matches{Row: row, Own: nearcopy.None, Other: nearcopy.None}
	if !m.isListed {
		if err := m.shelf().Get(ctx, MatchesFile, &m.all); err != nil {
			return none, err
		}
		m.isListed = true
	}
	page := pageOf(row, isOther)
	if _, hasAny := slices.BinarySearch(m.all.Pages, page); !hasAny {
		return none, nil
	}
	if m.held == nil || m.page != page {
		m.held, m.page = nil, page
		if err := m.shelf().Get(ctx, pageFile(page), &m.held); err != nil {
			return none, err
		}
	}
	if at, has := slices.BinarySearchFunc(m.held, row, func(m nearcopy.Matches, row int64) int { return cmp.Compare(m.Row, row) }); has {
		return m.held[at], nil
	}
	return none, nil
}

// IsShared reports whether a row, of the dataset or of the other, has a near-copy in the one that it is not in.
func (m *Matches) IsShared(ctx context.Context, row int64, isOther bool) (bool, error) {
	found, err := m.of(ctx, row, isOther)
	return found.Other != nearcopy.None, err
}
