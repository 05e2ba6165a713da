/* The kinds of way in a network. Where they meet, the earlier sets the height. */
#pragma once

typedef enum Rank { RANK_RAIL, RANK_ROAD, RANK_PATH, RANKS } Rank;
