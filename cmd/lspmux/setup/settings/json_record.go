package settings

// This file keeps track of the members that lspmux has added to a JSON file besides its own.

import (
	"slices"

	"github.com/tailscale/hujson"
)

// recordAdded notes a new member, and those in it that are not lspmux's own.
func (o overlay) recordAdded(pointer string, value *hujson.Value) {
	if !slices.Contains(o.record.Members, pointer) {
		o.record.Members = append(o.record.Members, pointer)
	}
	for _, member := range membersOf(value) {
		if nameOf(member) != ownName {
			o.recordAdded(pointer+"/"+nameOf(member), &member.Value)
		}
	}
}

func (o overlay) wasAdded(pointer string) bool { return slices.Contains(o.record.Members, pointer) }

// restoreRecord works out what was added to a file that has lspmux's part but no record, as when the part was pasted
// or comes from another machine. What describes the whole file, such as its $schema, is left to the user.
func (o overlay) restoreRecord(wanted *hujson.Value) {
	if o.record.WasWritten || !o.hasOwnMember("", wanted) {
		return
	}
	for _, section := range membersOf(wanted) {
		pointer := "/" + nameOf(section)
		if emptyOf(&section.Value) == "" || nameOf(section) == ownName || o.at(pointer) == nil {
			continue
		}
		o.record.Members = append(o.record.Members, pointer)
		older := olderMembers(o.at(pointer), &section.Value)
		for _, member := range membersOf(&section.Value) {
			if name := nameOf(member); name != ownName && !older[name] {
				o.recordAdded(pointer+"/"+name, &member.Value)
			}
		}
	}
}

// olderMembers returns the names that an object had before the part was added. lspmux puts its members first and in the
// part's order, so those are the ones out of turn. An object that no longer starts with lspmux tells nothing.
func olderMembers(present, wanted *hujson.Value) map[string]bool {
	members := membersOf(present)
	if len(members) == 0 || nameOf(members[0]) != ownName {
		return nil
	}
	older := map[string]bool{}
	latestTurn := 0
	for _, member := range members {
		turn := indexOfMember(wanted, nameOf(member))
		older[nameOf(member)] = turn < latestTurn
		latestTurn = max(latestTurn, turn)
	}
	return older
}

// hasOwnMember reports whether the document has a member named lspmux where a value of the part has one.
func (o overlay) hasOwnMember(pointer string, wanted *hujson.Value) bool {
	return slices.ContainsFunc(membersOf(wanted), func(member hujson.ObjectMember) bool {
		inner := pointer + "/" + nameOf(member)
		return o.at(inner) != nil && (nameOf(member) == ownName || o.hasOwnMember(inner, &member.Value))
	})
}
