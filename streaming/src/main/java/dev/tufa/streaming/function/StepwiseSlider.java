package dev.tufa.streaming.function;

import dev.tufa.streaming.error.TufaException;

/** A slider that is told of each move in turn, and is not asked again while the frame rests. */
abstract class StepwiseSlider implements Slider {
  /** Rows {@code from} up to {@code to} have entered the frame. */
  abstract void enter(Slide slide, int from, int to);

  /** The oldest rows, {@code from} up to {@code to}, have left it. */
  abstract void leave(Slide slide, int from, int to);

  /** The usual move: one row has entered, and another has left. */
  void exchange(Slide slide, int leaving, int entering) {
    enter(slide, entering, entering + 1);
    leave(slide, leaving, leaving + 1);
  }

  /** Several have, and all that left were in the frame before. */
  void exchange(Slide slide, int leaving, int entering, int count) {
    for (int i = 0; i < count; i++) {
      exchange(slide, leaving + i, entering + i);
    }
  }

  /** Sets position {@code at} of the results for the frame from {@code start} up to {@code end}. */
  abstract void report(Slide slide, int start, int end, int at);

  @Override
  public final void slide(Slide slide) {
    int start = slide.start;
    int end = slide.end;
    for (int i = 0; i < slide.count; i++) {
      int at = slide.at + i;
      while (start < end && start < slide.starts[i] && end < slide.ends[i]) {
        int count = Math.min(end - start, Math.min(slide.starts[i] - start, slide.ends[i] - end));
        if (count == 1) {
          exchange(slide, start, end);
        } else {
          exchange(slide, start, end, count);
        }
        start += count;
        end += count;
      }
      if (end < slide.ends[i]) {
        enter(slide, end, slide.ends[i]);
        end = slide.ends[i];
      }
      if (start < slide.starts[i]) {
        leave(slide, start, slide.starts[i]);
        start = slide.starts[i];
      }
      try {
        report(slide, start, end, at);
      } catch (TufaException e) {
        slide.run.fail(at, e);
        continue;
      }
      while (i + 1 < slide.count && slide.ends[i + 1] == end && slide.starts[i + 1] == start) {
        i++;
      }
      for (int r = 0; slide.at + i > at && r < slide.run.results.length; r++) {
        slide.run.results[r].repeat(at, slide.at + i + 1);
      }
    }
  }
}
