"""JavaScript expressions that tests evaluate in a piece's page, in any browser."""

# The gaps, in pixels, between each sung word and the next one in its system.
GAPS_BETWEEN_WORDS = """[...document.querySelectorAll(".line")].flatMap((line) => {
  const words = [...line.querySelectorAll("text[textLength]")];
  const boxes = words.map((word) => word.getBoundingClientRect());
  return boxes.slice(1).map((box, at) => box.left - boxes[at].right);
})"""
