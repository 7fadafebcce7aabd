// The butterfly unit of a group: each of its lanes runs passes back to back, a butterfly in each
// cycle. While one signature's results are in the pipeline, or with the sampler, the others' passes
// fill it.
#ifndef FALCON_SIGN_BUTTERFLIES_BUTTERFLIES_H_
#define FALCON_SIGN_BUTTERFLIES_BUTTERFLIES_H_

#include "sign/butterflies/key_loading.h"
#include "sign/butterflies/lane.h"

namespace falcon {
namespace signer {

// What holds of every lane of the group.
struct Standing {
  bool are_paused, are_idle;
  bool want_keys;  // the same memory of them
};

inline Standing standing_of(const ButterflyLane (&lanes)[kGroupLanes]) {
  bool are_paused = true, are_idle = true;
  unsigned ports = ~0u;
  for (unsigned member = 0; member < kGroupLanes; ++member) {
#pragma HLS UNROLL
    are_paused &= lanes[member].is_paused();
    are_idle &= lanes[member].is_idle();
    ports &= lanes[member].demands().ports;
  }
  return {are_paused, are_idle, ports != 0};
}

// Begins a butterfly in each lane and cycle that has one. Returns at the end of a chore.
template <typename Role, typename Steps>
void run_passes(GroupMemories& group, LaneLinks links, Role& role, Steps scheme) {
  ButterflyLane lanes[kGroupLanes];
#pragma HLS ARRAY_PARTITION variable = lanes complete
  PortArbiter arbiter;
  ReuseCheck<kButterflyLatency> workspace_reuse[kGroupLanes];
  KeyReuse key_reuse;
  bool is_done = false;
butterflies:
  do {
#pragma HLS PIPELINE II = 1 style = flp
#pragma HLS DEPENDENCE variable = group.workspace.banks inter RAW true distance = kButterflyLatency
#pragma HLS DEPENDENCE variable = group.keys.pages inter RAW true distance = kKeyLatency
#pragma HLS DEPENDENCE variable = group.keys.leaves inter RAW true distance = kKeyLatency
    const Standing all = standing_of(lanes);
    is_done = all.are_paused && role.has_ended();
    if (all.are_idle && !is_done)
      rest_while_empty(in_all_lanes<kGroupLanes>(links.short_passes),
                       in_all_lanes<kGroupLanes>(links.long_passes), role.words());

    Turn turns[kGroupLanes];
    KeyReads reads;
    for (unsigned member = 0; member < kGroupLanes; ++member) {
#pragma HLS UNROLL
      const bool is_held = arbiter.holds_back(all.want_keys, member) ||
                           (member == 0 && role.holds(lanes[0].demands()));
      turns[member] =
          lanes[member].take_turn(is_held, links.of_lane(member), scheme.in_lane(member));
      reads.pages[member] = turns[member].page();
      reads.leaves[member] = turns[member].leaf();
    }
    arbiter.step(all.want_keys);

    const bool expands = goes_to_divider<Steps>(turns[0]);
    key_reuse.next_iteration();
    const FromKeys keys = use_keys(group.keys, reads, role.take_word(expands), key_reuse);
    group.is_damaged |= keys.has_damaged_page();

    for (unsigned member = 0; member < kGroupLanes; ++member) {
#pragma HLS UNROLL
      workspace_reuse[member].next_iteration();
      const Complex key_word = keys.page_word(member, reads.pages[member]);
      const WithParity<Complex> result =
          run_butterfly<Steps>(group, member, Role::kExpands && member == 0, turns[member],
                               key_word, workspace_reuse[member]);
      send_to_sampler(turns[member], as_centres(result).spoiled_if(group.is_damaged),
                      keys.leaves.of(member), links.of_lane(member), scheme.in_lane(member));
      if (member == 0 && expands) role.send(turns[0].at, result);
    }
  } while (!is_done);
}

// Runs from one chore to the next.
template <unsigned kGroup, typename Role, typename Steps>
void run_butterflies(LaneLinks all_links, ReportStreams all_reports, Role role, Steps scheme) {
  static GroupMemories group;
#pragma HLS RESET variable = group off
#pragma HLS ARRAY_PARTITION variable = group.workspace.banks complete dim = 1
#pragma HLS ARRAY_PARTITION variable = group.keys.pages complete dim = 1
#pragma HLS AGGREGATE variable = group.workspace.banks
#pragma HLS AGGREGATE variable = group.keys.pages
#pragma HLS AGGREGATE variable = group.keys.leaves
  // NOLINTNEXTLINE(bugprone-branch-clone): the linter sees no pragmas
  if (kGroup < kGroupsInUltraRam) {
#pragma HLS BIND_STORAGE variable = group.workspace.banks type = ram_s2p impl = uram latency = \
    kMemoryLatency
#pragma HLS BIND_STORAGE variable = group.keys.pages type = ram_t2p impl = uram latency = \
    kMemoryLatency
  } else {
#pragma HLS BIND_STORAGE variable = group.workspace.banks type = ram_s2p impl = bram latency = \
    kMemoryLatency
#pragma HLS BIND_STORAGE variable = group.keys.pages type = ram_t2p impl = bram latency = \
    kMemoryLatency
  }
#pragma HLS BIND_STORAGE variable = group.keys.leaves type = ram_t2p impl = bram latency = \
    kMemoryLatency
  FALCON_EXPOSE(group);

  constexpr unsigned kFirstLane = kGroup * kGroupLanes;
  LaneLinks links = all_links.of_lane(kFirstLane);
  auto* reports = all_reports + kFirstLane;
  run_passes(group, links, role, scheme.in_lane(kFirstLane));

  Report report = role.report();
  report.is_damaged |= group.is_damaged;
  group.is_damaged = false;
  fence_in_all_lanes<kGroupLanes>(links.short_passes, links.long_passes, links.integers,
                                  links.issued, links.requests, role.words(), reports);
  write_to_all_lanes<kGroupLanes>(reports, report);
  // GUARD: scrub_lane
  scrub_registers();
}

inline void expanding_butterfly_unit(KeyResultStream& key_results, KeyWordStream& key_words,
                                     PassStreams short_passes, PassStreams long_passes,
                                     IntegerStreams integers, TicketStreams issued,
                                     RequestStreams requests, ReportStreams reports) {
#pragma HLS INLINE recursive
  run_butterflies<0>({short_passes, long_passes, integers, issued, requests}, reports,
                     Expander{key_results, key_words}, FalconAlone{});
}

inline void butterfly_unit(KeyWordStream& key_words, PassStreams short_passes,
                           PassStreams long_passes, IntegerStreams integers, TicketStreams issued,
                           RequestStreams requests, ReportStreams reports) {
#pragma HLS INLINE recursive
  run_butterflies<1>({short_passes, long_passes, integers, issued, requests}, reports,
                     Receiver{key_words}, FalconAlone{});
}

}  // namespace signer
}  // namespace falcon

#endif  // FALCON_SIGN_BUTTERFLIES_BUTTERFLIES_H_
