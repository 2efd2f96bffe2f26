package dev.tufa.streaming.memory;

/** Memory that operators reserve as they grow. Safe across threads. */
public final class MemoryPool {
  public static final MemoryPool QUERIES = new MemoryPool(MemoryBudget.QUERIES.bytes());

  /** So much of the pool is granted even when it is empty, so that small queries always run. */
  private static final int ALWAYS_ONE_IN = 32;

  private final long capacity;
  private long reserved;

  public MemoryPool(long capacity) {
    this.capacity = capacity;
  }

  public long capacity() {
    return capacity;
  }

  public synchronized long reserved() {
    return reserved;
  }

  public Reservation reserve() {
    return new Reservation();
  }

  /** One operator's share. */
  public final class Reservation implements AutoCloseable {
    private volatile long bytes;
    private boolean isClosed;

    /** Says whether so much may be held. If not, the reservation stays as it was. */
    public boolean resize(long needed) {
      if (needed == bytes) {
        return true;
      }
      synchronized (MemoryPool.this) {
        // A quarter of what the others leave stays free, for the operators that feed on this one.
        long most = Math.max(capacity / ALWAYS_ONE_IN, (capacity - reserved + bytes) / 4 * 3);
        if (isClosed || needed > Math.max(bytes, most)) {
          return false;
        }
        reserved += needed - bytes;
        bytes = needed;
        return true;
      }
    }

    @Override
    public void close() {
      synchronized (MemoryPool.this) {
        reserved -= bytes;
        bytes = 0;
        isClosed = true;
      }
    }
  }
}
