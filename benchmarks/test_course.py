import unittest

import course

OUTPUT = """\
copy: How fast?
NVIDIA H200: running on the GPU, as asked.

At size 1,024:

  variant              time    GB/s   with copies     result
  plain, stride 2   1.00 ms   2,000       9.00 ms   verified
  wide              0.50 ms                1.5 ms   verified
  CPU reference     96.7 ms

A remark.
"""


class Tables(unittest.TestCase):
    def test_blank_cells_stay_in_their_columns(self) -> None:
        page = "<!-- measured: copy | wide -->\nstale\n<!-- end -->\n"
        text = course.filled(page, {"copy": course.parse(OUTPUT)})
        self.assertIn("`copy` on an NVIDIA H200, at size 1,024:", text)
        self.assertIn("| variant | time | with copies |\n| --- | --: | --: |\n| wide | 0.50 ms | 1.5 ms |\n\n<!--", text)
        self.assertNotIn("stale", text)

    def test_a_wrong_result_is_never_published(self) -> None:
        with self.assertRaises(ValueError):
            course.parse(OUTPUT.replace("ms   verified", "ms      WRONG", 1))
