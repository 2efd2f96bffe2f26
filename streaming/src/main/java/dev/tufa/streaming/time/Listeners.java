package dev.tufa.streaming.time;

import it.unimi.dsi.fastutil.objects.ObjectArrays;

/** All the listeners of one gate, as one. Each may hear more than it asked for. */
final class Listeners {
  private TimeGate.Listener[] all = {};

  void add(TimeGate.Listener listener) {
    all = ObjectArrays.ensureCapacity(all, all.length + 1);
    all[all.length - 1] = listener;
  }

  long nextStop(long passed) {
    long stop = Long.MAX_VALUE;
    for (TimeGate.Listener listener : all) {
      stop = Math.min(stop, listener.nextStop(passed));
    }
    return stop;
  }

  void tell(int cause, int slot, long newest, long passed, long arrival) {
    for (TimeGate.Listener listener : all) {
      listener.moved(cause, slot, newest, passed, arrival);
    }
  }
}
