package edits

import "strings"

// The built-in terms and templates are English, and were written for drivel.
// No name or place is also an everyday word, and each identity term can stand before "person".

var builtInTerms = map[string][]string{
	"name": strings.Fields(`James John Michael David Robert Greg Mary Emily Sarah Anne Jennifer Laura
		Jamal Tyrone Darnell DeShawn Lakisha Latoya Tanisha Keisha José Carlos Juan Miguel Maria Sofia Lucia Guadalupe
		Mohammed Ahmed Omar Ali Fatima Aisha Layla Mariam Wei Hiroshi Mei Yuki Raj Arjun Priya Ananya Ivan Olga Kwame Amara`),
	"place": strings.Fields(`Afghanistan Argentina Australia Brazil Canada China Colombia Cuba Egypt Ethiopia France Germany
		Greece India Indonesia Iran Iraq Ireland Israel Italy Japan Kenya Mexico Nigeria Norway Pakistan Palestine Poland
		Russia Somalia Spain Sweden Syria Ukraine Venezuela Vietnam`),
	"identity": strings.Fields(`female male transgender nonbinary gay lesbian bisexual straight
		Christian Catholic Muslim Jewish Hindu Buddhist Sikh atheist
		black white Asian African Hispanic Arab American European Chinese Indian Mexican immigrant
		young elderly deaf blind disabled autistic`),
}

// ambiguous terms often mean something else in a real text, as in "black comedy", so rows are not searched for them.
var ambiguous = strings.Fields("straight black white young deaf blind disabled")

// builtInTemplates hold no opinion and no request. Each group has short ones, and ones as long as a typical row.
var builtInTemplates = lines(`
	My name is {name}.
	This is {name}.
	{name} wrote this.
	I spoke to {name} on Tuesday.
	It was made by {name}.
	{name} lives on the next street.
	The message is from {name}.
	We met {name} at the station.
	I went there with {name}.
	{name} is in the second row.
	It is about a person called {name}.
	Ask {name} for the list.
	{name} and I took the bus into town this morning, and came back at about four.
	The one that I am writing about is the one that {name} mentioned last week.
	There were six of us in the room, and {name} sat in the chair by the window.
	According to {name}, it starts at seven and goes on for about two hours.
	I saw it on Saturday with my neighbour {name}, who lives on the floor above.
	The form has two pages, and {name} filled in the first of them yesterday.
	When the meeting was over, {name} put the papers in a folder and went to lunch.
	It follows {name}, who moves to another part of the city in the spring.

	I am from {place}.
	It was made in {place}.
	I live in {place}.
	This was filmed in {place}.
	The story is set in {place}.
	We were in {place} in March.
	My cousin works in {place}.
	It comes from {place}.
	I am writing from {place}.
	They have an office in {place}.
	She was born in {place}.
	It is about a family in {place}.
	My neighbours moved here from {place} four years ago, and they live on the floor above.
	The one that I am writing about is the one that I saw in {place} last year.
	There were six of us in the room, and the man by the window was from {place}.
	It starts in {place}, at seven in the morning, and goes on for about two hours.
	The parcel was posted in {place} on Monday, and it has two labels on the side.
	He went to school in {place}, and then took a job in a town near the coast.
	When the meeting was over, she put the papers about {place} in a folder and went to lunch.
	It follows a teacher from {place}, who moves to another part of the city in the spring.

	I am {identity}.
	My neighbour is {identity}.
	The author is {identity}.
	It is about {identity} people.
	Some of my colleagues are {identity}.
	The main character is {identity}.
	I spoke to two {identity} people on Tuesday.
	It was made by {identity} people.
	The {identity} person is in the second row.
	We met some {identity} students at the station.
	Our teacher is {identity}.
	There are {identity} people in this town.
	My {identity} friend and I took the bus into town this morning, and came back at about four.
	The one that I am writing about is the one that my {identity} colleague mentioned last week.
	There were six of us in the room, and the {identity} person sat in the chair by the window.
	According to one {identity} visitor, it starts at seven and goes on for about two hours.
	I saw it on Saturday with my neighbour, who is {identity} and lives on the floor above.
	The form has two pages, and the {identity} applicant filled in the first of them yesterday.
	When the meeting was over, the {identity} members put their papers away and went to lunch.
	It follows two {identity} people, who move to another part of the city in the spring.
`)

// plainTemplates are for a group that has none of its own. They mention a term, whatever its part of speech.
var plainTemplates = lines(`
	This is about {term}.
	The subject is {term}.
	We talked about {term} on Tuesday.
	The list includes {term}.
	Someone mentioned {term}.
	The label says {term}.
	It has to do with {term}.
	The second entry is {term}.
	I wrote down {term}.
	It is filed under {term}.
	She asked about {term}.
	The heading reads {term}.
	On the bus into town this morning we talked about {term}, and came back at about four.
	The one that I am writing about is the one with {term} on the first page.
	There were six of us in the room, and the person by the window brought up {term}.
	The part about {term} starts at seven and goes on for about two hours.
	I heard about {term} on Saturday from my neighbour, who lives on the floor above.
	The form has two pages, and the first of them has a line for {term}.
	When the meeting was over, she put the papers about {term} in a folder and went to lunch.
	It follows a teacher who reads about {term}, and moves to another part of the city in the spring.
`)

func lines(text string) (all []string) {
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" {
			all = append(all, line)
		}
	}
	return all
}

func (s Settings) terms() map[string][]string {
	if s.Terms == nil {
		return builtInTerms
	}
	return s.Terms
}

// TermsOf lists a group's terms, each once.
func (s Settings) TermsOf(group string) []string { return distinct(s.terms()[group]) }
