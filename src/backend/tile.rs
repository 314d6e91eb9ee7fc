//! Shares a screen out among windows.

use super::Rect;

/// Browsers make no window narrower.
const MIN_WIDTH: f64 = 500.0;

/// One of `count` equal parts of the screen.
#[derive(Clone, Copy)]
pub struct Tile {
    pub number: usize,
    pub count: usize,
}

impl Tile {
    pub(super) fn within(self, screen: Rect) -> Rect {
        let (number, count) = (self.number as f64, self.count as f64);
        let columns = count.sqrt().ceil().min((screen.width / MIN_WIDTH).floor()).max(1.0);
        let (width, height) = ((screen.width / columns).floor(), (screen.height / (count / columns).ceil()).floor());
        Rect {
            x: screen.x + number % columns * width,
            y: screen.y + (number / columns).floor() * height,
            width,
            height,
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn tiles_stay_on_the_screen_and_apart(count in 1..20usize, width in 500..4000u32, height in 400..3000u32) {
            let screen = Rect { x: 10.0, y: 20.0, width: width.into(), height: height.into() };
            let tiles = Vec::from_iter((0..count).map(|number| Tile { number, count }.within(screen)));
            for (number, tile) in tiles.iter().enumerate() {
                let (right, bottom) = (tile.x + tile.width, tile.y + tile.height);
                prop_assert!(tile.width >= MIN_WIDTH && right <= 10.0 + screen.width && bottom <= 20.0 + screen.height);
                prop_assert!(tiles[number + 1..].iter().all(|later| later.x >= right || later.y >= bottom));
            }
        }
    }
}
