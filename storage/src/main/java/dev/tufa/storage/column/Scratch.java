package dev.tufa.storage.column;

import it.unimi.dsi.fastutil.booleans.BooleanArrays;
import it.unimi.dsi.fastutil.doubles.DoubleArrays;
import it.unimi.dsi.fastutil.ints.IntArrays;
import it.unimi.dsi.fastutil.longs.LongArrays;
import java.lang.ref.SoftReference;

/** The arrays in which one thread decodes a stripe. Using them again keeps them in its cache. */
final class Scratch {
  private static final ThreadLocal<SoftReference<Scratch>> OWN = new ThreadLocal<>();

  final RunReader reader = new RunReader();

  private boolean[] marks = {};
  private int[] picks = {};
  private int[] targets = {};
  private int[] codes = {};
  private long[] longs = {};
  private double[] doubles = {};

  static Scratch ofThread() {
    SoftReference<Scratch> reference = OWN.get();
    Scratch scratch = reference == null ? null : reference.get();
    if (scratch == null) {
      scratch = new Scratch();
      OWN.set(new SoftReference<>(scratch));
    }
    return scratch;
  }

  boolean[] marks(int size) {
    marks = BooleanArrays.grow(marks, size, 0);
    return marks;
  }

  int[] picks(int size) {
    picks = IntArrays.grow(picks, size, 0);
    return picks;
  }

  int[] targets(int size) {
    targets = IntArrays.grow(targets, size, 0);
    return targets;
  }

  int[] codes(int size) {
    codes = IntArrays.grow(codes, size, 0);
    return codes;
  }

  long[] longs(int size) {
    longs = LongArrays.grow(longs, size, 0);
    return longs;
  }

  double[] doubles(int size) {
    doubles = DoubleArrays.grow(doubles, size, 0);
    return doubles;
  }
}
