package dev.tufa.storage.job;

import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.util.Comparator;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Shares one budget among all jobs. When it runs short, those with the most keys move some to disk.
 * Only when it is full of what cannot move does a job stop, and then just one. Thread-safe.
 */
final class StateLimits {
  private static final long STEP_BYTES = 128 << 20;

  /** What one job holds on the heap. */
  interface Usage {
    long bytes();

    /** The part of it that could go to disk. */
    long movableBytes();
  }

  private final long capacity;
  private final AtomicLong totalBytes = new AtomicLong();
  private final AtomicLong pinnedBytes = new AtomicLong();
  private final Set<Account> accounts = ConcurrentHashMap.newKeySet();
  private final Map<Long, Account> shared = new ConcurrentHashMap<>();

  StateLimits(long capacity) {
    this.capacity = capacity;
  }

  /** {@code callToAccount} makes the job call {@link Account#check} soon. */
  Account open(Runnable callToAccount) {
    return new Account(callToAccount);
  }

  /** Notes what something that serves many jobs holds now. Its last word must be 0. */
  void share(long owner, long bytes) {
    shared.compute(
        owner,
        (same, known) -> {
          Account account = known != null ? known : open(() -> {});
          account.isExempt = true;
          account.set(bytes, 0);
          return bytes == 0 ? null : account;
        });
  }

  long sharedBytes() {
    return shared.values().stream().mapToLong(Account::bytes).sum();
  }

  long totalBytes() {
    return totalBytes.get();
  }

  /** The rest is left for the keys that a step adds, or brings back. */
  private long comfortableBytes() {
    return capacity - Math.max(capacity / 8, Math.min(capacity / 4 * 3, STEP_BYTES));
  }

  /** The most movable bytes that a job may keep, where the smaller ones keep all of theirs. */
  private long fairShare() {
    long room = Math.max(comfortableBytes() - pinnedBytes.get(), capacity / 8);
    long[] wants = accounts.stream().mapToLong(account -> account.movable).sorted().toArray();
    for (int i = 0; i < wants.length; i++) {
      long share = room / (wants.length - i);
      if (wants[i] > share) {
        return share;
      }
      room -= wants[i];
    }
    return Long.MAX_VALUE;
  }

  /** Jobs that cannot be stopped for it never take the last quarter from those that can. */
  private boolean hasRoom(long pinned, Account account) {
    long exempt = 0;
    long others = 0;
    for (Account each : accounts) {
      exempt += each != account && each.isExempt ? each.pinned : 0;
      others += each != account && !each.isExempt ? each.pinned : 0;
    }
    return others + pinned <= Math.max(capacity - exempt, capacity / 4);
  }

  private static JobFailure lasting(String message, long figure) {
    return JobFailure.lasting(exceeded(message, figure));
  }

  private static TufaException exceeded(String message, long figure) {
    return new TufaException(ErrorCode.LIMIT_EXCEEDED, message.replace("%s", "" + figure));
  }

  /** One job's share. It is changed in that job's turns. */
  final class Account {
    private final Runnable callToAccount;
    private volatile long pinned;
    private volatile long movable;

    /** Whether it has stopped already, or has a limit of its own. */
    private volatile boolean isExempt;

    private volatile boolean isCalled;
    private long pinnedAtCheck;

    private Account(Runnable callToAccount) {
      this.callToAccount = callToAccount;
    }

    void note(Usage usage) {
      long newMovable = usage.movableBytes();
      set(usage.bytes() - newMovable, newMovable);
    }

    /** The job has stopped, and keeps what it holds. */
    void freeze() {
      set(bytes(), 0);
      isExempt = true;
    }

    void clear() {
      set(0, 0);
      pinnedAtCheck = 0;
    }

    private void set(long newPinned, long newMovable) {
      if (newPinned == pinned && newMovable == movable) {
        return;
      }
      if (bytes() == 0) {
        accounts.add(this);
      }
      totalBytes.addAndGet(newPinned + newMovable - bytes());
      pinnedBytes.addAndGet(newPinned - pinned);
      pinned = newPinned;
      movable = newMovable;
      if (bytes() == 0) {
        accounts.remove(this);
      }
    }

    long bytes() {
      return pinned + movable;
    }

    /** How many movable bytes the job may keep on the heap. */
    long allowance() {
      return totalBytes.get() <= comfortableBytes() ? Long.MAX_VALUE : fairShare();
    }

    /** The limit that the job has passed, if any. */
    @Nullable JobFailure check(JobOptions options, long keys) {
      boolean hasGrown = pinned > pinnedAtCheck;
      boolean wasCalled = isCalled;
      pinnedAtCheck = pinned;
      isCalled = false;
      isExempt = options.maxStateBytes() != JobOptions.AUTOMATIC;
      if (keys > options.maxKeys()) {
        return lasting("It has more than %s keys. Raise max_keys.", options.maxKeys());
      } else if (isExempt) {
        return bytes() <= options.maxStateBytes()
            ? null
            : lasting(
                "Its state is over %s bytes. Raise max_state_bytes.", options.maxStateBytes());
      } else if (pinnedBytes.get() <= capacity
          || !(hasGrown || wasCalled)
          || hasRoom(pinned, this)) {
        return null;
      }
      Account largest =
          accounts.stream()
              .filter(each -> !each.isExempt)
              .max(Comparator.comparingLong(each -> each.pinned))
              .orElse(this);
      if (pinned < largest.pinned / 2) {
        largest.isCalled = true;
        largest.callToAccount.run();
        return null;
      }
      long needed = pinned;
      return new JobFailure(
          exceeded(
              "State that cannot move to disk fills half of the heap, and %s bytes of it are this"
                  + " one's. It resumes when there is room. Raise -Xmx, or set max_state_bytes.",
              needed),
          () -> hasRoom(needed, this));
    }
  }
}
