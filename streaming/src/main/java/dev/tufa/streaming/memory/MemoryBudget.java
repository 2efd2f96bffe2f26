package dev.tufa.streaming.memory;

/**
 * How the heap is shared by all the engines of a process. Each use has a limit of its own, so
 * queries never take what ingest and rules need.
 */
public enum MemoryBudget {
  /** The state of all rules. */
  RULES(8),
  /** What all queries hold together. Beyond it they spill, or fail. */
  QUERIES(4),
  /** Stored rows that are kept at hand. */
  CACHE(1),
  /** The rows of one append, before they go to a file. */
  INTAKE(1),
  /** Requests that are being received. */
  REQUESTS(1);

  public static final long HEAP_BYTES = Runtime.getRuntime().maxMemory();

  private final int sixteenths;

  MemoryBudget(int sixteenths) {
    this.sixteenths = sixteenths;
  }

  public long bytes() {
    return HEAP_BYTES / 16 * sixteenths;
  }
}
