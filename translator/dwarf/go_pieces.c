/* Mending the pieces that Go's compiler lists for a variable. */
#include "translator/dwarf/die.h"
#include "translator/dwarf/shape.h"
#include "translator/location/pieces.h"

/* Whether each piece that has a place starts and ends with a leaf. */
static bool pieces_fit(const struct shape *shape, const struct location *given)
{
	uint64_t start = 0;

	list_each(piece, &given->pieces) {
		bool starts = false, ends = false;

		for (const struct leaf *leaf = shape->leaves; leaf < shape->leaves + shape->count;
		     leaf++) {
			starts |= leaf->offset * 8 == start;
			ends |= (leaf->offset + leaf->size) * 8 == start + piece->bit_size;
		}
		if (location_found(piece) && !(starts && ends))
			return false;
		start += piece->bit_size;
	}
	return start >= (shape->leaves[shape->count - 1].offset + 1) * 8 &&
	       start <= shape->size * 8;
}

/* Go gives a piece for each leaf. Those for the padding may be missing, or in the wrong places. */
struct location go_pieces_arrange(struct unit *u, Dwarf_Die *variable, struct location given)
{
	struct location whole = { 0 }, placed = { 0 };
	uint64_t all_bits = 0, placed_bits = 0, leaf_bits = 0;
	struct shape shape;

	shape_of_die(u->arch, variable, &shape);
	if (!location_found(&given) || !shape.count)
		return given;
	list_each(piece, &given.pieces) {
		all_bits += piece->bit_size;
		placed_bits += location_found(piece) ? piece->bit_size : 0;
		if (location_found(piece))
			location_add_piece(u, &placed, *piece, piece->bit_size);
	}
	for (int i = 0; i < shape.count; i++)
		leaf_bits += shape.leaves[i].size * 8;
	if (shape.is_crowded || (placed_bits != leaf_bits && all_bits != leaf_bits))
		return !shape.is_crowded && pieces_fit(&shape, &given)
			       ? given
			       : location_invalid(
					 u, "Go's DWARF does not say which of its parts is where");
	if (placed_bits == leaf_bits)
		given = placed;
	for (const struct leaf *leaf = shape.leaves; leaf < shape.leaves + shape.count; leaf++) {
		pieces_place(u, &whole, leaf->offset, given, leaf->size);
		given.bit_offset += leaf->size * 8;
	}
	return whole;
}
