package dev.tufa.connectors.mqtt;

import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SingleThreadEventLoop;
import io.netty.channel.nio.NioEventLoop;
import io.netty.handler.flush.FlushConsolidationHandler;
import io.netty.handler.timeout.IdleStateEvent;
import io.netty.handler.timeout.IdleStateHandler;
import io.netty.util.internal.ThreadExecutorMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Things for a source's connection that the library has no setting for. Acknowledgements come
 * first, and share a write. And a broker that is quiet is pinged far sooner than a keep-alive could
 * safely demand, so that its absence is not taken for the devices' silence.
 */
final class Wire extends IdleStateHandler {
  private static final int QUIET_SECONDS = 1;
  private static final int SECONDS_TO_ANSWER = 2;
  private static final int WRITES_PER_FLUSH = 1024;
  private static final byte[] PING_REQUEST = {(byte) 0xC0, 0};

  private final AtomicInteger secondsSincePing = new AtomicInteger();

  Wire() {
    super(QUIET_SECONDS, 0, 0, TimeUnit.SECONDS);
  }

  /** Runs on a link's own thread, whose only channel is the link's. */
  void attach() {
    if (ThreadExecutorMap.currentExecutor() instanceof NioEventLoop loop) {
      // All acknowledgements go out before more is read, or they would pile up and fill the window.
      loop.setIoRatio(100);
    }
    if (ThreadExecutorMap.currentExecutor() instanceof SingleThreadEventLoop loop) {
      loop.registeredChannelsIterator()
          .forEachRemaining(
              channel ->
                  channel
                      .pipeline()
                      .addFirst(new FlushConsolidationHandler(WRITES_PER_FLUSH, true), this));
    }
  }

  /** Whether the broker has left a ping without an answer. */
  boolean isUnanswered() {
    return secondsSincePing.get() >= SECONDS_TO_ANSWER;
  }

  @Override
  protected void channelIdle(ChannelHandlerContext context, IdleStateEvent event) {
    if (event.isFirst()) {
      Channel channel = context.channel();
      var unused = channel.writeAndFlush(Unpooled.wrappedBuffer(PING_REQUEST));
    } else {
      secondsSincePing.addAndGet(QUIET_SECONDS);
    }
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object bytes) throws Exception {
    secondsSincePing.set(0);
    super.channelRead(context, bytes);
  }
}
