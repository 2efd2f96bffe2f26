package dev.tufa.streaming.rowpattern;

import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntLinkedOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/**
 * A pattern as numbered places, each of which takes one row, and for each the places that may come
 * next, in order of preference. Counted repeats are written out. Not thread-safe.
 */
final class Automaton {
  /** The place before a match's first row. */
  static final int START = 0;

  private static final int MAX_INSTRUCTIONS = 50_000;

  private enum Code {
    PLACE,
    /** Goes on, and else to its target. */
    PREFER_NEXT,
    PREFER_TARGET,
    JUMP,
    BEGIN_ROUND,
    /** Goes to its target if the round took no row. */
    END_ROUND,
    ACCEPT
  }

  private final List<Code> codes = new ArrayList<>();

  /** A target, or a place's variable. */
  private final IntArrayList operands = new IntArrayList();

  private final BitSet excluded = new BitSet();
  private final boolean toEnd;
  private final int[] arguments;
  private final int[][] successors;
  private final boolean[] accepts;
  private int partsWritten;

  /** With {@code toEnd}, no place accepts while rows follow, so later choices stay open. */
  Automaton(RowPattern pattern, boolean toEnd) {
    this.toEnd = toEnd;
    add(Code.PLACE, 0);
    write(pattern, false);
    add(Code.ACCEPT, 0);
    arguments = operands.toIntArray();
    successors = new int[size()][];
    accepts = new boolean[size()];
  }

  int size() {
    return codes.size();
  }

  int variableOf(int place) {
    return arguments[place];
  }

  boolean isExcluded(int place) {
    return excluded.get(place);
  }

  /** Those that are preferred to ending the match here. */
  int[] successorsOf(int place) {
    int[] known = successors[place];
    return known != null ? known : explore(place);
  }

  /** Whether a match may end with this place. */
  boolean accepts(int place) {
    if (successors[place] == null) {
      successors[place] = explore(place);
    }
    return accepts[place];
  }

  private int add(Code code, int operand) {
    codes.add(code);
    operands.add(operand);
    return codes.size() - 1;
  }

  private void write(RowPattern pattern, boolean isExcluded) {
    if (size() > MAX_INSTRUCTIONS || ++partsWritten > 10 * MAX_INSTRUCTIONS) {
      throw new TufaException(
          ErrorCode.LIMIT_EXCEEDED,
          "With its counts and PERMUTEs written out, the pattern is too long. For a large count, use + and test count(*) in DEFINE.");
    }
    if (pattern instanceof RowPattern.Variable variable) {
      excluded.set(add(Code.PLACE, variable.number()), isExcluded);
    } else if (pattern instanceof RowPattern.Sequence sequence) {
      sequence.parts().forEach(part -> write(part, isExcluded));
    } else if (pattern instanceof RowPattern.Choice choice) {
      writeChoice(choice.options(), isExcluded);
    } else if (pattern instanceof RowPattern.Permutation permutation) {
      writeChoice(ordersOf(permutation.parts()), isExcluded);
    } else if (pattern instanceof RowPattern.Repeat repeat) {
      writeRepeat(repeat, isExcluded);
    } else {
      write(((RowPattern.Excluded) pattern).part(), true);
    }
  }

  private void writeChoice(List<RowPattern> options, boolean isExcluded) {
    IntArrayList exits = new IntArrayList();
    for (RowPattern option : options.subList(0, options.size() - 1)) {
      int fork = add(Code.PREFER_NEXT, 0);
      write(option, isExcluded);
      exits.add(add(Code.JUMP, 0));
      operands.set(fork, size());
    }
    write(options.get(options.size() - 1), isExcluded);
    exits.forEach((int exit) -> operands.set(exit, size()));
  }

  /**
   * Each order in full. To share their beginnings would prefer a later order to a less preferred
   * match of the first part.
   */
  private static List<RowPattern> ordersOf(List<RowPattern> parts) {
    if (parts.size() == 1) {
      return parts;
    } else if (parts.size() > 6) {
      throw new TufaException(ErrorCode.LIMIT_EXCEEDED, "PERMUTE may have up to 6 parts.");
    }
    List<RowPattern> orders = new ArrayList<>();
    for (int first = 0; first < parts.size(); first++) {
      List<RowPattern> others = new ArrayList<>(parts);
      RowPattern head = others.remove(first);
      ordersOf(others).forEach(rest -> orders.add(new RowPattern.Sequence(List.of(head, rest))));
    }
    return orders;
  }

  private void writeRepeat(RowPattern.Repeat repeat, boolean isExcluded) {
    for (int round = 0; round < repeat.least(); round++) {
      write(repeat.part(), isExcluded);
    }
    boolean loops = repeat.most() == RowPattern.Repeat.UNBOUNDED;
    IntArrayList exits = new IntArrayList();
    for (int left = loops ? 1 : repeat.most() - repeat.least(); left > 0; left--) {
      exits.add(add(repeat.isReluctant() ? Code.PREFER_TARGET : Code.PREFER_NEXT, 0));
      add(Code.BEGIN_ROUND, 0);
      write(repeat.part(), isExcluded);
      exits.add(add(Code.END_ROUND, 0));
    }
    if (loops) {
      add(Code.JUMP, exits.getInt(0));
    }
    exits.forEach((int exit) -> operands.set(exit, size()));
  }

  /** Walks depth first. A state is an instruction, and how many open rounds have taken no row. */
  private int[] explore(int place) {
    IntLinkedOpenHashSet found = new IntLinkedOpenHashSet();
    LongOpenHashSet seen = new LongOpenHashSet();
    LongArrayList stack = LongArrayList.of(state(place + 1, 0));
    while (!stack.isEmpty() && (toEnd || !accepts[place])) {
      long state = stack.popLong();
      int at = (int) state;
      int emptyRounds = (int) (state >>> 32);
      if (!seen.add(state)) {
        continue;
      }
      long next = state(at + 1, emptyRounds);
      long target = state(arguments[at], emptyRounds);
      switch (codes.get(at)) {
        case PLACE -> found.add(at);
        case PREFER_NEXT -> stack.addAll(LongArrayList.of(target, next));
        case PREFER_TARGET -> stack.addAll(LongArrayList.of(next, target));
        case JUMP -> stack.push(target);
        case BEGIN_ROUND -> stack.push(state(at + 1, emptyRounds + 1));
        case END_ROUND ->
            stack.push(emptyRounds > 0 ? state(arguments[at], emptyRounds - 1) : next);
        case ACCEPT -> accepts[place] = true;
      }
    }
    successors[place] = found.toIntArray();
    return successors[place];
  }

  private static long state(int instruction, int emptyRounds) {
    return (long) emptyRounds << 32 | instruction;
  }
}
